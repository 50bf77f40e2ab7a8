// Every clock is the simulator's, less its first reading. So `srand(time(NULL))` gives the same
// seed on the engine, gem5 and qemu-arm, whose clocks start at different times.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "linux.h"

enum { THOUSAND = 1000, MILLION = 1000000 };

// Linux's timeval or timespec, whose seconds are narrower than newlib's.
struct linux_time {
    long seconds, fraction;
};

static struct timeval read_clock(void) {
    static struct linux_time first;
    static int started;
    struct linux_time now = {0};
    call(LINUX_GETTIMEOFDAY, (long)&now, 0, 0);
    if (!started) {
        first = now;
        started = 1;
    }
    const long borrow = now.fraction < first.fraction;
    return (struct timeval){now.seconds - first.seconds - borrow,
                            now.fraction - first.fraction + (borrow * MILLION)};
}

REPLACEABLE int _gettimeofday(struct timeval* now, void* zone) {
    (void)zone;
    if (now) {
        *now = read_clock();
    }
    return 0;
}

REPLACEABLE clock_t _times(struct tms* used) {
    const struct timeval now = read_clock();
    const clock_t ticks =
        (now.tv_sec * CLOCKS_PER_SEC) + (now.tv_usec / (MILLION / CLOCKS_PER_SEC));
    if (used) {
        *used = (struct tms){.tms_utime = ticks};
    }
    return ticks;
}

REPLACEABLE int clock_gettime(clockid_t clock, struct timespec* time) {
    (void)clock;
    const struct timeval now = read_clock();
    *time = (struct timespec){now.tv_sec, now.tv_usec * THOUSAND};
    return 0;
}

REPLACEABLE int clock_getres(clockid_t clock, struct timespec* step) {
    (void)clock;
    if (step) {
        *step = (struct timespec){0, THOUSAND};
    }
    return 0;
}

REPLACEABLE int getrusage(int who, struct rusage* used) {
    (void)who;
    *used = (struct rusage){.ru_utime = read_clock()};
    return 0;
}

REPLACEABLE int ftime(struct timeb* time) {
    const struct timeval now = read_clock();
    *time = (struct timeb){.time = now.tv_sec, .millitm = now.tv_usec / THOUSAND};
    return 0;
}

REPLACEABLE int nanosleep(const struct timespec* length, struct timespec* left) {
    const struct linux_time asked = {(long)length->tv_sec, length->tv_nsec};
    struct linux_time rest = {0};
    const int result = call(LINUX_NANOSLEEP, (long)&asked, (long)&rest, 0);
    if (result < 0 && left) {
        *left = (struct timespec){rest.seconds, rest.fraction};
    }
    return result;
}

REPLACEABLE int usleep(useconds_t us) {
    return nanosleep(&(struct timespec){us / MILLION, (long)(us % MILLION) * THOUSAND}, NULL);
}

REPLACEABLE unsigned sleep(unsigned seconds) {
    struct timespec left = {0};
    nanosleep(&(struct timespec){seconds, 0}, &left);
    return left.tv_sec;
}

REPLACEABLE unsigned alarm(unsigned seconds) {
    // The interval at which the timer repeats, then the time until it rings.
    const struct linux_time timer[2] = {{0}, {(long)seconds, 0}};
    struct linux_time old[2] = {{0}};
    call(LINUX_SETITIMER, ITIMER_REAL, (long)timer, (long)old);
    return old[1].seconds + (old[1].fraction != 0);
}

REPLACEABLE int pause(void) { return call(LINUX_PAUSE, 0, 0, 0); }
