// From the loader's stack to main().
#include <stdlib.h>

// Arguments take whole blocks of the stack, so that one more digit in a seed does not move every
// frame to other cache lines.
enum { ARGUMENT_BLOCK_BYTES = 256 };

struct loader_stack {
    int argc;
    const volatile char* argv[];
};

extern char** environ;
// The link defines this for a program that is built from a workload's sources.
extern const char __hide_name[] __attribute__((weak));

int main(int argc, char** argv, ...);
void __libc_init_array(void);

// newlib calls these round the constructor and destructor arrays.
void _init(void) {}
void _fini(void) {}

// The loader's strings are read a byte at a time: their alignment depends on the environment, and
// so would the instruction count of strlen(). argv[0], which may be a host path, is not read.
_Noreturn void pkbench_start(const struct loader_stack* loader) {
    static char name[] = "guest";
    const int argc = loader->argc;

    size_t bytes = (argc + 1) * sizeof(char*);
    for (int i = 1; i < argc; i++) {
        const volatile char* from = loader->argv[i];
        do {
            bytes++;
        } while (*from++);
    }

    char** argv = (char**)__builtin_alloca((bytes | (ARGUMENT_BLOCK_BYTES - 1)) + 1);
    char* to = (char*)(argv + argc + 1);
    argv[0] = name;
    for (int i = 1; i < argc; i++) {
        const volatile char* from = loader->argv[i];
        argv[i] = to;
        do {
            *to = *from++;
        } while (*to++);
    }
    argv[argc] = NULL;

#ifdef PKBENCH_POSIX
    // These are left in place, so that only a program that reads them depends on them.
    argv[0] = __hide_name ? name : (char*)loader->argv[0];
    environ = (char**)&loader->argv[argc + 1];
    __libc_init_array();
    exit(main(argc, argv, environ));
#else
    __libc_init_array();
    exit(main(argc, argv));
#endif
}
