// Whether each mark of a secret was of any use: it is once the program reads a byte that it marked.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "observers/leaks/calls.hpp"

namespace pkbench::leaks {

// One instruction that marks secrets, under the same three calls.
struct Mark {
    u32 address = 0;
    std::vector<u32> stack; // the calls that first led here
    u64 bytes = 0;          // over all the times that it ran
    u64 buffers = 0;        // the distinct ranges that it marked, other than empty ones
    u64 unread = 0;         // those of which no byte was read before the last region's end
    bool constant = false;  // one of them cannot be written
};

class Marks {
public:
    // The instruction at `place` marks the bytes as secret.
    void add(u32 place, const Calls& calls, u32 address, u32 size, bool constant) {
        const auto [entry, is_new] = marks_.try_emplace({place, calls.callers()});
        Mark& mark = entry->second;
        if (is_new) {
            mark = {place, calls.stack()};
        }
        mark.bytes += size;
        if (size == 0) {
            return;
        }
        mark.constant |= constant;
        const Buffer fresh{address, u64{address} + size};
        Buffer& buffer = buffers_.try_emplace({entry->first, address, size}, fresh).first->second;
        if (buffer.read_in_batch == kNever) {
            await(buffer);
        }
    }

    // False if no transfer from this address can touch a byte that waits to be read.
    [[nodiscard]] bool may_await(u32 address) const { return address - near_start_ < near_size_; }

    void read(u32 address, u32 size) {
        for (auto piece = first_in(address, size); piece != waiting_.end();
             piece = first_in(address, size)) {
            Buffer& buffer = *piece->second.buffers.back();
            buffer.read_in_batch = batch_;
            stop_awaiting(buffer);
        }
    }

    // The bytes are overwritten or declassified, so reading them no longer reads what was marked.
    void lose(u32 address, u64 size) {
        if (first_in(address, size) != waiting_.end()) {
            const auto first = cut_at(address);
            waiting_.erase(first, cut_at(address + size));
            find_bounds();
        }
    }

    void end_batch(bool measured) {
        ++batch_;
        batches_checked_ = measured ? batch_ : batches_checked_;
    }

    // In order of address.
    [[nodiscard]] std::vector<Mark> all() const {
        std::map<Place, Mark> judged = marks_;
        for (const auto& [key, buffer] : buffers_) {
            Mark& mark = judged.at(std::get<Place>(key));
            ++mark.buffers;
            mark.unread += buffer.read_in_batch >= batches_checked_ ? 1 : 0;
        }
        std::vector<Mark> marks;
        marks.reserve(judged.size());
        for (auto& [place, mark] : judged) {
            marks.push_back(std::move(mark));
        }
        return marks;
    }

private:
    static constexpr u64 kNever = ~u64{0};
    static constexpr u32 kLongestTransfer = 128;

    using Place = std::pair<u32, Callers>;
    struct Buffer {
        u64 start = 0;
        u64 end = 0;
        u64 read_in_batch = kNever;
    };
    // Bytes that still hold what was marked in each of `buffers`, none of which has been read.
    struct Piece {
        u64 end = 0;
        std::vector<Buffer*> buffers;
    };
    using Pieces = std::map<u64, Piece>; // by their starts; they do not overlap

    Pieces::iterator first_in(u64 start, u64 size) {
        auto piece = waiting_.upper_bound(start);
        if (piece != waiting_.begin() && std::prev(piece)->second.end > start) {
            --piece;
        }
        const bool overlaps = size != 0 && piece != waiting_.end() && piece->first < start + size;
        return overlaps ? piece : waiting_.end();
    }

    // Splits the piece that straddles `address`, and returns the first one from there on.
    Pieces::iterator cut_at(u64 address) {
        if (const auto piece = first_in(address, 1);
            piece != waiting_.end() && piece->first < address) {
            waiting_.emplace(address, piece->second);
            piece->second.end = address;
        }
        return waiting_.lower_bound(address);
    }

    void await(Buffer& buffer) {
        cut_at(buffer.end);
        auto piece = cut_at(buffer.start);
        for (u64 at = buffer.start; at < buffer.end; at = (piece++)->second.end) {
            const u64 next = piece == waiting_.end() ? buffer.end : piece->first;
            if (next > at) {
                piece = waiting_.emplace_hint(piece, at, Piece{std::min(next, buffer.end), {}});
            }
            if (std::vector<Buffer*>& buffers = piece->second.buffers;
                std::ranges::find(buffers, &buffer) == buffers.end()) {
                buffers.push_back(&buffer);
            }
        }
        find_bounds();
    }

    void stop_awaiting(Buffer& buffer) {
        auto piece = waiting_.lower_bound(buffer.start);
        while (piece != waiting_.end() && piece->first < buffer.end) {
            std::erase(piece->second.buffers, &buffer);
            piece = piece->second.buffers.empty() ? waiting_.erase(piece) : std::next(piece);
        }
        find_bounds();
    }

    void find_bounds() {
        near_size_ = 0;
        if (!waiting_.empty()) {
            const u64 first = waiting_.begin()->first;
            near_start_ = static_cast<u32>(first - std::min<u64>(first, kLongestTransfer));
            near_size_ = waiting_.rbegin()->second.end - near_start_;
        }
    }

    u32 near_start_ = 0;
    u64 near_size_ = 0;
    u64 batch_ = 0;
    u64 batches_checked_ = 0; // up to the last that was measured
    std::map<Place, Mark> marks_;
    std::map<std::tuple<Place, u32, u32>, Buffer> buffers_; // by place, address and size
    Pieces waiting_;
};

} // namespace pkbench::leaks
