// Handlers, masks and timers. Nothing printed depends on the host or on its speed.
#define _GNU_SOURCE
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __thumb__
#define UNDEFINED ".inst.n 0xde11"
enum { UNDEFINED_BYTES = 2 };
#else
#define UNDEFINED ".inst 0xec510f1e" // reads ARMv7's counter, as OpenSSL's probe does
enum { UNDEFINED_BYTES = 4 };
#endif

static sigjmp_buf back;
static volatile sig_atomic_t calls;
static char other_stack[1 << 16];

static int is_blocked(int signal) {
    sigset_t now;
    sigprocmask(SIG_BLOCK, NULL, &now);
    return sigismember(&now, signal);
}

static void count(int signal) { calls += signal != 0; }

static void jump(int signal) { siglongjmp(back, signal); }

static void describe(int signal) {
    const char here = 0;
    printf("signal %d, blocked %d %d, other stack %d\n", signal, is_blocked(signal),
           is_blocked(SIGTERM), (size_t)&here - (size_t)other_stack < sizeof other_stack);
}

static void skip(int signal, siginfo_t* information, void* context) {
    mcontext_t* registers = &((ucontext_t*)context)->uc_mcontext;
    printf("%d %d %d\n", signal, information->si_code > 0,
           (size_t)information->si_addr == registers->arm_pc);
    registers->arm_pc += UNDEFINED_BYTES;
    registers->arm_r0 += 40;
}

static void handle(int signal, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(signal, &action, NULL);
}

static void probes(void) {
    signal(SIGILL, jump);
    for (volatile int i = 0; i < 2; i++) {
        if (!sigsetjmp(back, 1)) {
            // NOLINTNEXTLINE(portability-no-assembler)
            __asm__ volatile(UNDEFINED ::: "r0", "r1");
            puts("ran");
        }
    }
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = skip, .sa_flags = SA_SIGINFO}, NULL);
    // NOLINTBEGIN(portability-no-assembler): C cannot write an undefined instruction
    register int value __asm__("r0") = 2;
    __asm__ volatile(UNDEFINED : "+r"(value));
    // NOLINTEND(portability-no-assembler)
    printf("%d\n", value);
}

static void masks(void) {
    sigset_t set;
    sigset_t pending;
    sigaltstack(&(stack_t){other_stack, 0, sizeof other_stack}, NULL);
    handle(SIGUSR1, describe, 0);
    raise(SIGUSR1);
    handle(SIGUSR2, describe, SA_ONSTACK | SA_NODEFER | SA_RESETHAND);
    raise(SIGUSR2);
    printf("%d %d\n", signal(SIGUSR2, SIG_IGN) == SIG_DFL, is_blocked(SIGTERM));

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, &set);
    raise(SIGUSR1);
    sigpending(&pending);
    printf("pending %d\n", sigismember(&pending, SIGUSR1));
    printf("suspended %d\n", sigsuspend(&set) == -1 && errno == EINTR && is_blocked(SIGUSR1));
}

static unsigned long long mix(unsigned long long state) {
    return state % 3 ? state * 6364136223846793005ULL + 1 : (state >> 1) + 0x100000001ULL;
}

static void timers(void) {
    const struct itimerval often = {{0, 2000}, {0, 2000}};
    struct timespec left;
    signal(SIGALRM, count);
    alarm(100);
    printf("alarm %u\n", alarm(0));
    setitimer(ITIMER_REAL, &often, NULL);
    while (!calls) {
    }
    printf("paused %d\n", pause());
    printf("slept %d\n", nanosleep(&(struct timespec){50, 0}, &left) == -1 && left.tv_sec > 40);

    // Interruptions leave every register and flag as it was.
    unsigned long long state = 1;
    for (int i = 0; i < 100000; i++) {
        state = mix(state);
    }
    printf("%llx\n", state);
    alarm(0);
}

int main(void) {
    probes();
    masks();
    timers();
    return 0;
}
