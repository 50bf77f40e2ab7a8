/* Adds the flags of sigaction that the runtime knows to newlib's header. */
#include_next <signal.h>

#ifndef SA_RESTART
#define SA_RESTART 0x10
#define SA_NODEFER 0x20
#define SA_RESETHAND 0x40
#endif
