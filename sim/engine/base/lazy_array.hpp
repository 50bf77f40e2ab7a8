// A zero-filled array that costs memory only where it is touched.
#pragma once

#include <sys/mman.h>

#include <cassert>
#include <cstddef>
#include <memory>
#include <new>

namespace pkbench {

// calloc would do, but that it may clear, and so touch, a recycled block.
template <class T>
class LazyArray {
public:
    explicit LazyArray(std::size_t size) : size_(size), data_(allocate(bytes()), Unmap{bytes()}) {}

    [[nodiscard]] T* data() const { return data_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    T& operator[](std::size_t index) const {
        assert(index < size_);
        return data_.get()[index];
    }

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(T* data) const { munmap(data, bytes); }
    };

    [[nodiscard]] std::size_t bytes() const { return (size_ + 1) * sizeof(T); }

    static T* allocate(std::size_t bytes) {
        void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (data == MAP_FAILED) {
            throw std::bad_alloc();
        }
        return static_cast<T*>(data);
    }

    std::size_t size_;
    std::unique_ptr<T, Unmap> data_;
};

} // namespace pkbench
