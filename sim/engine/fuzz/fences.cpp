// ASan does not watch mmap, where the guest's memory and the caches' tables live. The link sends
// the engine's calls here, to poison each mapping's last page and put a hole on either side of it.
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

namespace {

constexpr std::size_t kHoleBytes = std::size_t{1} << 32; // wider than any guest address can reach

std::size_t slack_after(std::size_t size) {
    return (0 - size) % static_cast<std::size_t>(getpagesize());
}

} // namespace

extern "C" {

void* __real_mmap(void* address, std::size_t size, int protection, int flags, int file, off_t at);
int __real_munmap(void* address, std::size_t size);

void* __wrap_mmap(void* address, std::size_t size, int protection, int flags, int file, off_t at) {
    void* whole = __real_mmap(address, size + (2 * kHoleBytes), PROT_NONE, flags, file, at);
    if (whole == MAP_FAILED) {
        return whole;
    }
    char* data = static_cast<char*>(whole) + kHoleBytes;
    mprotect(data, size, protection);
    ASAN_POISON_MEMORY_REGION(data + size, slack_after(size));
    return data;
}

int __wrap_munmap(void* address, std::size_t size) {
    char* data = static_cast<char*>(address);
    ASAN_UNPOISON_MEMORY_REGION(data + size, slack_after(size));
    return __real_munmap(data - kHoleBytes, size + (2 * kHoleBytes));
}
}
