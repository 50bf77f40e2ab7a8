/* Adds the function to newlib's header, which has only its type. */
#include <sys/types.h>
#include_next <utime.h>

__BEGIN_DECLS
int utime(const char*, const struct utimbuf*);
__END_DECLS
