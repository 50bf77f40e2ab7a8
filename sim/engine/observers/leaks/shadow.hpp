// Which bits of the guest's memory and files are secret: a byte of mask for each of their bytes.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "base/tracked.hpp"
#include "exec/instruction_set.hpp"

namespace pkbench::leaks {

class Shadow {
public:
    Shadow(const Memory& memory, const InstructionSet& isa)
        : memory_(memory), isa_(isa), masks_(memory.window_bytes()),
          plain_end_(
              std::min(u64{masks_.size()}, u64{isa.traits.first_device} + window::kBelowZero) -
              kLongestTransfer) {}

    // Whether any transfer that starts here may go straight to `at`.
    [[nodiscard]] bool is_plain(u32 address) const { return window::offset(address) < plain_end_; }
    [[nodiscard]] u8* at(u32 address) const { return &masks_[window::offset(address)]; }

    // These take any address, since an instruction is seen before it can fault. `bytes` is 1 to 4.
    [[nodiscard]] Bits load(u32 address, u32 bytes) const {
        Bits found;
        if (is_memory(address, bytes)) {
            std::memcpy(&found.value, memory_.base() + window::offset(address), bytes);
            std::memcpy(&found.secret, at(address), bytes);
        } else if (const auto alias = aliased_bit(address)) {
            found = (load(alias->first, 1) >> alias->second) & 1;
        }
        return found;
    }
    void store(u32 address, u32 bytes, u32 mask) {
        if (is_memory(address, bytes)) {
            std::memcpy(at(address), &mask, bytes);
        } else if (const auto alias = aliased_bit(address)) {
            u8& byte = *at(alias->first);
            byte = static_cast<u8>((byte & ~(1U << alias->second)) | (mask & 1) << alias->second);
        }
    }

    // The part of the range that is in the window.
    [[nodiscard]] std::span<u8> range(u32 address, u64 size) const {
        const u64 start = std::min<u64>(window::offset(address), masks_.size());
        return {masks_.data() + start, std::min(size, masks_.size() - start)};
    }

    void clear(u32 address, u32 size) { zero(range(address, size)); }
    void clear_all() {
        zero({masks_.data(), masks_.size()});
        files_.clear();
    }

    void copy(u32 from, u32 to, u32 size) {
        const std::span<u8> source = range(from, size);
        if (holds_secret(source)) {
            std::ranges::copy(source, range(to, size).begin());
        }
    }

    // A file has masks only as far as secrets have been written to it.
    void write_file(u32 file, u64 position, u32 address, u32 size) {
        const std::span<u8> source = range(address, size);
        std::vector<u8>& masks = files_[file];
        if (position < masks.size() || holds_secret(source)) {
            masks.resize(std::max<u64>(masks.size(), position + size));
            std::ranges::copy(source, masks.data() + position);
        }
    }
    void read_file(u32 file, u64 position, u32 address, u32 size) {
        const std::vector<u8>& masks = files_[file];
        if (position < masks.size()) {
            std::copy_n(masks.data() + position, std::min<u64>(size, masks.size() - position),
                        at(address));
        }
    }

private:
    static constexpr u32 kLongestTransfer = 128;

    [[nodiscard]] bool is_memory(u32 address, u32 bytes) const {
        return is_plain(address) || memory_.allows(address, bytes, Memory::kRead);
    }
    [[nodiscard]] std::optional<std::pair<u32, u32>> aliased_bit(u32 address) const {
        const auto alias = isa_.aliased_bit(address);
        return alias && memory_.in_window(alias->first, 1) ? alias : std::nullopt;
    }

    static bool holds_secret(std::span<const u8> masks) {
        return std::ranges::any_of(masks, [](u8 mask) { return mask != 0; });
    }

    // Long runs go back to the host, so that clearing what was never touched costs no memory.
    void zero(std::span<u8> masks) const {
        const auto page = static_cast<std::size_t>(getpagesize());
        if (masks.size() > 16 * page) {
            const std::size_t head = static_cast<std::size_t>(masks_.data() - masks.data()) % page;
            const std::size_t whole = (masks.size() - head) / page * page;
            if (madvise(masks.data() + head, whole, MADV_DONTNEED) == 0) {
                std::ranges::fill(masks.first(head), 0);
                masks = masks.subspan(head + whole);
            }
        }
        std::ranges::fill(masks, 0);
    }

    const Memory& memory_;
    const InstructionSet& isa_;
    LazyArray<u8> masks_;
    u64 plain_end_;
    std::map<u32, std::vector<u8>> files_; // by the file's number
};

} // namespace pkbench::leaks
