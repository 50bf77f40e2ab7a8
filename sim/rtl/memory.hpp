// What the core's addresses hold: the program's pages, which Python lends, and the stub's page.
#pragma once

#include <cstring>
#include <unordered_map>

#include "exchange.hpp"
#include "stub.hpp"

namespace pkbench::rtl {

class Memory {
public:
    Memory(const Settings& settings, State& state)
        : state_(state), code_(stub::code(settings.inhibits_counters != 0)),
          copies_(settings.own_data_cache_bytes / 4) {}

    // `bytes` is null for a page that the program may not use in this way.
    void map(u32 address, bool writes, u8* bytes) { pages_[key_of(address, writes)] = bytes; }
    [[nodiscard]] bool knows(u32 address, bool writes) const {
        return address >= stub::kStart || pages_.contains(key_of(address, writes));
    }
    [[nodiscard]] bool allows(u32 address, bool writes) const {
        return address < stub::kStart && page(address, writes) != nullptr;
    }
    // A system call may have mapped or unmapped any page, and changed any word.
    void after_call() {
        pages_.clear();
        next_copy_ = 0;
    }

    // A core fetches past the program's end. It finds zeros there, which are no instruction.
    [[nodiscard]] u32 fetch(u32 address) const {
        if (address >= stub::kStart) {
            const u32 index = (address - stub::kStart) / 4;
            return index < code_.size() ? code_[index] : 0;
        }
        u32 word = 0;
        if (const u8* bytes = page(address, false)) {
            std::memcpy(&word, bytes + (address & kWordInPage), 4);
        }
        return word;
    }

    u32 load(u32 address) {
        if (address >= stub::kMailbox) {
            return mailbox((address - stub::kMailbox) / 4);
        }
        const u32 word = fetch(address);
        if (!copies_.empty()) {
            copy_for(address) = {address, word};
        }
        return word;
    }

    // Returns whether the stub now waits for a call.
    bool store(const Request& request) {
        if (request.address >= stub::kMailbox) {
            const u32 slot = (request.address - stub::kMailbox) / 4;
            mailbox(slot) = request.word;
            return slot == stub::Cause;
        }
        u8* bytes = page(request.address, true) + (request.address & kWordInPage);
        for (u32 lane = 0; lane < 4; ++lane) {
            if ((request.lanes >> lane & 1) != 0) {
                bytes[lane] = static_cast<u8>(request.word >> (8 * lane));
            }
        }
        if (!copies_.empty() && copy_for(request.address).address == request.address) {
            std::memcpy(&copy_for(request.address).word, bytes, 4);
        }
        return false;
    }

    // Looks for the next word that the core's own cache holds and a call has changed. It returns 0
    // when it has one or there is none, and else an address whose page must first be mapped.
    u32 find_stale() {
        for (; next_copy_ < copies_.size(); ++next_copy_) {
            const Copy& copy = copies_[next_copy_];
            if (copy.address != 0 && !knows(copy.address, false)) {
                return copy.address;
            }
            if (copy.address != 0 && allows(copy.address, false) &&
                fetch(copy.address) != copy.word) {
                stale_ = {copy.address, fetch(copy.address)};
                return 0;
            }
        }
        stale_ = {};
        return 0;
    }

private:
    static constexpr u32 kPageShift = 12;
    static constexpr u32 kWordInPage = (1U << kPageShift) - 4;

    struct Copy {
        u32 address = 0;
        u32 word = 0;
    };

    static u32 key_of(u32 address, bool writes) {
        return address >> kPageShift << 1 | (writes ? 1 : 0);
    }
    [[nodiscard]] u8* page(u32 address, bool writes) const {
        const auto found = pages_.find(key_of(address, writes));
        return found == pages_.end() ? nullptr : found->second;
    }
    Copy& copy_for(u32 address) { return copies_[address / 4 % copies_.size()]; }
    u32& mailbox(u32 slot) {
        switch (slot) {
        case stub::Pc: return state_.pc;
        case stub::Cause: return state_.cause;
        case stub::StaleAddress: return stale_.address;
        case stub::StaleWord: return stale_.word;
        default: return state_.registers[slot % 32];
        }
    }

    State& state_;
    std::vector<u32> code_;
    std::unordered_map<u32, u8*> pages_;
    std::vector<Copy> copies_; // of the words that the core's own data cache may hold
    std::size_t next_copy_ = 0;
    Copy stale_;
};

} // namespace pkbench::rtl
