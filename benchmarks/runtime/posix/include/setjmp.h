/* Adds the jumps that restore the signal mask to newlib's header. */
#include_next <setjmp.h>

#if __POSIX_VISIBLE && !defined(sigsetjmp)
#include <signal.h>

typedef struct {
    jmp_buf __registers;
    int __has_mask;
    sigset_t __mask;
} sigjmp_buf[1];

static __inline__ void __pkbench_save_mask(sigjmp_buf __to, int __wanted) {
    __to->__has_mask = __wanted;
    sigprocmask(SIG_BLOCK, 0, &__to->__mask);
}

#define sigsetjmp(to, save_mask) (__pkbench_save_mask(to, save_mask), setjmp((to)->__registers))

__attribute__((__noreturn__)) static __inline__ void siglongjmp(sigjmp_buf __to, int __value) {
    if (__to->__has_mask) {
        sigprocmask(SIG_SETMASK, &__to->__mask, 0);
    }
    longjmp(__to->__registers, __value);
}
#endif
