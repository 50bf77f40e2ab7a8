/* PQClean includes glibc's <features.h> for __GNUC_PREREQ, which newlib keeps here. */
#pragma once

#include <sys/features.h>
