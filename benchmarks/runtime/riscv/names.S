# picolibc calls by their POSIX names what the shared runtime defines under newlib's. Each is weak,
# since a program may use the name for something else.
        .file   "names.S"

        .irp    name, read, write, open, close, lseek, fstat, stat, isatty, unlink, link, gettimeofday, times, getpid, kill
        .section .text.\name, "ax", @progbits
        .weak   \name
        .type   \name, @function
        .balign 2
\name:
        tail    _\name
        .size   \name, . - \name
        .endr
