// Linux's calls, made directly, with their errors. Nothing printed depends on the host.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SHOW(call) show(#call, (long long)(call))

enum { PAGE = 4096, RSEQ = 398, READ_WRITE = PROT_READ | PROT_WRITE };

static __thread int initialised = 41;
static __thread int zeroed;

static void show(const char* call, long long result) {
    printf("%s = %lld, errno %d\n", call, result, result == -1 ? errno : 0);
}

static void files(void) {
    char text[16] = "";
    struct stat status;
    struct stat64 wide;
    const int fd = open("new.bin", O_RDWR | O_CREAT | O_EXCL, 0644);
    SHOW(open("new.bin", O_RDWR | O_CREAT | O_EXCL, 0644));
    SHOW(open("no/such/file", O_WRONLY | O_CREAT, 0644));
    SHOW(writev(fd, (struct iovec[]){{"abc", 3}, {"", 0}, {"defgh", 5}}, 3));
    SHOW(pwrite(fd, "Z", 1, 12));
    SHOW(pread(fd, text, 4, 2));
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(lseek(fd, -99, SEEK_CUR));
    SHOW(lseek64(fd, 1LL << 33, SEEK_SET));
    SHOW(read(fd, text, 4));
    SHOW(lseek(fd, 1, SEEK_SET));
    const int copy = dup(fd);
    SHOW(readv(copy, (struct iovec[]){{text + 4, 2}, {text + 6, 2}}, 2));
    SHOW(lseek(fd, 0, SEEK_CUR));
    puts(text);
    SHOW(ftruncate(fd, 20) + fstat(fd, &status));
    SHOW(status.st_size * S_ISREG(status.st_mode));
    SHOW(syscall(SYS_fstat64, fd, &wide));
    SHOW(wide.st_size * S_ISREG(wide.st_mode));
    SHOW(fcntl(fd, F_GETFL) & O_ACCMODE);
    SHOW(rename("new.bin", "renamed.bin"));
    SHOW(stat("new.bin", &status));
    SHOW(access("renamed.bin", R_OK));
    SHOW(write(copy, "still open", 10));
    SHOW(dup2(fd, 40) + close(40));
    SHOW(close(40));
    SHOW(write(open("input.txt", O_RDONLY), "x", 1));
    SHOW(read(open("/dev/null", O_RDONLY), text, 4));
    SHOW(lseek(STDOUT_FILENO, 0, SEEK_CUR));
    SHOW(isatty(STDOUT_FILENO));
}

static void memory(void) {
    const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    char* area = mmap(NULL, 3 * PAGE, READ_WRITE, anonymous, -1, 0);
    memset(area, 'a', 3 * PAGE);
    area = mremap(area, 3 * PAGE, 300 * PAGE, MREMAP_MAYMOVE);
    SHOW(madvise(area, PAGE, MADV_DONTNEED));
    SHOW(area[0] + area[PAGE] + area[3 * PAGE] + area[299 * PAGE]);
    SHOW(munmap(area + 1, PAGE));
    SHOW(munmap(area, 300 * PAGE));
    area = mmap(NULL, 300 * PAGE, READ_WRITE, anonymous, -1, 0);
    SHOW(area[PAGE]);
    SHOW(mmap(NULL, 0, READ_WRITE, anonymous, -1, 0) == MAP_FAILED);
    puts(mmap(NULL, 100, PROT_READ, MAP_PRIVATE, open("input.txt", O_RDONLY), 0));

    char* top = sbrk(4 * PAGE);
    top[3 * PAGE] = 1;
    sbrk(-4 * PAGE);
    SHOW(sbrk(4 * PAGE) == top);
    SHOW(top[3 * PAGE]);
}

static void user_helpers(void) {
    static int word = 5;
    static long long pair = 0x100000002;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    SHOW(++initialised + zeroed);
    SHOW(__sync_bool_compare_and_swap(&word, 4, 9));
    SHOW(__sync_fetch_and_add(&word, 3));
    SHOW(word);
    SHOW(__sync_bool_compare_and_swap(&pair, 0x200000002, 7));
    SHOW(__sync_bool_compare_and_swap(&pair, 0x100000003, 7));
    SHOW(__sync_bool_compare_and_swap(&pair, 0x100000002, 0x500000006));
    SHOW(pair);
    __sync_synchronize();
    SHOW(pthread_mutex_lock(&lock));
    SHOW(pthread_mutex_trylock(&lock));
}

int main(void) {
    struct utsname names;
    files();
    memory();
    user_helpers();
    SHOW(getauxval(AT_PAGESZ));
    SHOW(getauxval(AT_PHDR));
    SHOW(getauxval(AT_PHNUM));
    SHOW(getauxval(AT_ENTRY));
    SHOW(syscall(RSEQ, 0, 0, 0, 0));
    SHOW(uname(&names));
    puts(names.machine);
    SHOW(signal(SIGUSR1, SIG_IGN) == SIG_DFL);
    SHOW(raise(SIGUSR1));
    SHOW(signal(SIGUSR1, SIG_DFL) == SIG_IGN);
    return 0;
}
