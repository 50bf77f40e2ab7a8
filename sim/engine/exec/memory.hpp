// The guest's address space: one flat window of host memory, with permissions per page.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/integers.hpp"
#include "base/lazy_array.hpp"
#include "base/window.hpp"

namespace pkbench {

class Memory {
public:
    static constexpr u32 kPageShift = 12;
    static constexpr u32 kPageBytes = 1U << kPageShift;
    static constexpr u32 kPages = 1U << (32 - kPageShift);

    static constexpr u8 kRead = 1;
    static constexpr u8 kWrite = 2;
    static constexpr u8 kExecute = 4;
    static constexpr u8 kPlainWrite = 8; // writable, written before, and holds no decoded code

    // Addresses below `top`, and the last 16 MB, can be mapped. None is at first.
    explicit Memory(u32 top);

    [[nodiscard]] u64 window_bytes() const { return window_bytes_; }
    [[nodiscard]] bool in_window(u32 address, u64 size) const;

    // These act on every page that the range touches. A page reads as zeros until it is written.
    // No core here forbids execution, so a readable page that has been written may be executed too.
    void protect(u32 address, u32 size, u8 permissions); // and maps it
    void unmap(u32 address, u32 size);
    [[nodiscard]] bool is_mapped(u32 address) const;
    [[nodiscard]] bool is_written(u32 address) const;
    // In whole pages, which is what the guest costs the host.
    [[nodiscard]] u64 written_bytes() const { return u64{written_pages_} * kPageBytes; }

    [[nodiscard]] u8 permissions(u32 address) const;
    [[nodiscard]] bool allows(u32 address, u32 size, u8 permission) const;

    // The range must be in the window. Permissions are the caller's to check.
    [[nodiscard]] std::span<const u8> view(u32 address, u32 size) const;
    std::span<u8> change(u32 address, u32 size);

    // A halfword or a word of code, unless it is unaligned or may not be executed.
    [[nodiscard]] std::optional<u32> fetch(u32 address, u32 size) const;
    // Changing bytes that were marked as decoded sets code_changed().
    void mark_decoded(u32 address, u32 size);
    [[nodiscard]] bool code_changed() const { return code_changed_; }
    void forget_decoded();

    // The interpreter's view: byte `offset` is at base[offset]. The page table lies just below,
    // so that one host register reaches both.
    [[nodiscard]] u8* base() const { return storage_.data() + kPages; }
    static u8 page_at(const u8* base, u32 offset) { return (base - kPages)[offset >> kPageShift]; }

private:
    void note_change(u32 address, u32 size);

    u64 window_bytes_;
    LazyArray<u8> storage_;
    LazyArray<u8> decoded_; // one flag a halfword
    std::vector<u32> decoded_pages_;
    u32 written_pages_ = 0;
    bool code_changed_ = false;
};

} // namespace pkbench
