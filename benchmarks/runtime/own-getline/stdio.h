/* For a program that has a getline of its own, as many did before POSIX took the name in 2008. */
#define getline __posix_getline
#include_next <stdio.h>
#undef getline
