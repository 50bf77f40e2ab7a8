// From the loader's stack to main().
#include <stdlib.h>

// Arguments take whole blocks of the stack, so that one more digit in a seed does not move every
// frame to other cache lines.
enum { ARGUMENT_BLOCK_BYTES = 256 };

struct loader_stack {
    int argc;
    const volatile char* argv[];
};

int main(int argc, char** argv);
void __libc_init_array(void);

// newlib calls these round the constructor and destructor arrays.
void _init(void) {}
void _fini(void) {}

// The loader's strings are read a byte at a time: their alignment depends on the environment, and
// so would the instruction count of strlen(). argv[0], a host path, is not read at all.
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

    __libc_init_array();
    exit(main(argc, argv));
}
