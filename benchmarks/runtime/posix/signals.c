// Signals. The handlers and the mask are kept here, so a signal that the program sends itself needs
// no system call. Linux is only asked to pass on faults and the alarm.
#include <signal.h>
#include <unistd.h>

#include "linux.h"

enum { LINUX_SIGBUS = 7 };
enum { LINUX_SA_RESTORER = 0x04000000, LINUX_SA_NODEFER = 0x40000000 };

static struct sigaction actions[NSIG];
static volatile sigset_t blocked, pending;

static sigset_t only(int number) { return (sigset_t)1 << number; }

static void deliver(int number) {
    const struct sigaction action = actions[number];
    const sigset_t harmless = only(SIGCHLD) | only(SIGCONT) | only(SIGURG) | only(SIGWINCH);
    if (action.sa_handler == SIG_DFL && !(only(number) & harmless)) {
        _exit(128 + number); // as a shell would report it
    }
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        return;
    }
    if (action.sa_flags & SA_RESETHAND) {
        actions[number].sa_handler = SIG_DFL;
    }
    const sigset_t before = blocked;
    blocked |= action.sa_mask | (action.sa_flags & SA_NODEFER ? 0 : only(number));
    action.sa_handler(number);
    blocked = before;
}

static void deliver_pending(void) {
    while (pending & ~blocked) {
        const int number = __builtin_ctzl(pending & ~blocked);
        pending &= ~only(number);
        deliver(number);
    }
}

static int send(int number) {
    if (number < 0 || number >= NSIG) {
        return fail(EINVAL);
    }
    pending |= number ? only(number) : 0;
    deliver_pending();
    return 0;
}

// A fault cannot wait: the instruction would only run again.
static void from_linux(int linux_number) {
    const int error = errno;
    if (linux_number == SIGALRM) {
        send(SIGALRM);
    } else {
        deliver(linux_number == LINUX_SIGBUS ? SIGBUS : linux_number);
    }
    errno = error;
}

#ifdef __arm__
__attribute__((naked)) static void return_from_signal(void) {
    __asm__("movs r7, #119\n" // sigreturn
            "svc 0");
}

// A fault with no handler is left to the simulator, which says where it happened.
static void ask_linux(int number, _sig_func_ptr handler) {
    const long action[5] = {
        (long)(handler == SIG_DFL || handler == SIG_IGN ? handler : from_linux),
        LINUX_SA_NODEFER | LINUX_SA_RESTORER,
        (long)return_from_signal,
    };
    register long r0 __asm__("r0") = number == SIGBUS ? LINUX_SIGBUS : number;
    register const long* r1 __asm__("r1") = action;
    register long r2 __asm__("r2") = 0;
    register long r3 __asm__("r3") = LINUX_MASK_BYTES;
    register long r7 __asm__("r7") = LINUX_RT_SIGACTION;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r7) : "memory");
}
#else
// Other processors return from a handler by Linux's own code.
static void ask_linux(int number, _sig_func_ptr handler) {
    const long action[4] = {
        (long)(handler == SIG_DFL || handler == SIG_IGN ? handler : from_linux),
        LINUX_SA_NODEFER,
    };
    call(LINUX_RT_SIGACTION, number == SIGBUS ? LINUX_SIGBUS : number, (long)action, 0);
}
#endif

REPLACEABLE int sigaction(int number, const struct sigaction* action, struct sigaction* old) {
    if (number <= 0 || number >= NSIG || (action && (number == SIGKILL || number == SIGSTOP))) {
        return fail(EINVAL);
    }
    const struct sigaction before = actions[number];
    if (action) {
        actions[number] = *action;
        if (only(number) &
            (only(SIGILL) | only(SIGTRAP) | only(SIGBUS) | only(SIGSEGV) | only(SIGALRM))) {
            ask_linux(number, action->sa_handler);
        }
    }
    if (old) {
        *old = before;
    }
    return 0;
}

REPLACEABLE _sig_func_ptr signal(int number, _sig_func_ptr handler) {
    struct sigaction action = {.sa_handler = handler};
    return sigaction(number, &action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

REPLACEABLE int sigprocmask(int how, const sigset_t* mask, sigset_t* old) {
    const sigset_t before = blocked;
    if (mask) {
        switch (how) {
        case SIG_SETMASK: blocked = *mask; break;
        case SIG_BLOCK: blocked |= *mask; break;
        case SIG_UNBLOCK: blocked &= ~*mask; break;
        default: return fail(EINVAL);
        }
        blocked &= ~only(SIGKILL);
    }
    if (old) {
        *old = before;
    }
    deliver_pending();
    return 0;
}

REPLACEABLE int raise(int number) { return send(number); }

// newlib's abort() would call its own raise(), which knows nothing of these handlers.
REPLACEABLE _Noreturn void abort(void) {
    deliver(SIGABRT);
    _exit(128 + SIGABRT);
}

// A program that sets no handler may get newlib's raise(), which calls this.
REPLACEABLE int _kill(int pid, int number) {
    return pid > 0 && pid != getpid() ? fail(ESRCH) : send(number);
}
