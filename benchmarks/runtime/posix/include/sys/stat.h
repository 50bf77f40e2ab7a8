/* Adds lstat to newlib's header. */
#include_next <sys/stat.h>

__BEGIN_DECLS
int lstat(const char*, struct stat*);
__END_DECLS
