#include "os/start_up.hpp"

#include "os/failure.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kMaxArgumentBytes = 2 << 20; // a quarter of the stack, as in Linux

std::vector<u32> auxiliary_vector(const Launch& launch, u32 name, u32 random_bytes,
                                  u32 capabilities) {
    constexpr u32 kHeaderBytes = 32;
    const std::vector<std::pair<u32, u32>> entries{
        {3, launch.program_headers.start},                 // AT_PHDR
        {4, kHeaderBytes},                                 // AT_PHENT
        {5, launch.program_headers.size() / kHeaderBytes}, // AT_PHNUM
        {6, Memory::kPageBytes},                           // AT_PAGESZ
        {9, launch.entry},                                 // AT_ENTRY
        {11, kUserId},                                     // AT_UID
        {12, kUserId},                                     // AT_EUID
        {13, kUserId},                                     // AT_GID
        {14, kUserId},                                     // AT_EGID
        {16, capabilities},                                // AT_HWCAP
        {17, 100},                                         // AT_CLKTCK
        {23, 0},                                           // AT_SECURE
        {25, random_bytes},                                // AT_RANDOM
        {31, name},                                        // AT_EXECFN
    };
    std::vector<u32> words;
    for (const auto& [type, value] : entries) {
        words.insert(words.end(), {type, value});
    }
    return words;
}

} // namespace

void put_words(Memory& memory, u32 address, const std::vector<u32>& words) {
    const auto bytes = static_cast<u32>(4 * words.size());
    std::memcpy(memory.change(address, bytes).data(), words.data(), bytes);
}

u32 push_arguments(System& system, u32 capabilities) {
    const Launch& launch = system.launch;
    const u32 top = system.space.loader_stack().end;
    u32 sp = top;
    std::vector<u32> words{static_cast<u32>(launch.argv.size())};
    for (const auto* list : {&launch.argv, &launch.environment}) {
        for (const std::string& text : *list) {
            if (top - sp + text.size() + (4 * words.size()) >= kMaxArgumentBytes) {
                throw Failure("the arguments are longer than " + size_text(kMaxArgumentBytes));
            }
            sp -= static_cast<u32>(text.size() + 1);
            system.space.write(sp, text);
            words.push_back(sp);
        }
        words.push_back(0);
    }
    // Our runtime reads nothing more.
    if (launch.heap.empty()) {
        constexpr u32 kRandomBytes = 16;
        sp = (sp - kRandomBytes) & ~3U;
        system.entropy.fill(system.space.writable(sp, kRandomBytes));
        const std::vector<u32> vector = auxiliary_vector(launch, words[1], sp, capabilities);
        words.insert(words.end(), vector.begin(), vector.end());
    }
    words.insert(words.end(), {0, 0}); // AT_NULL
    sp = (sp - static_cast<u32>(4 * words.size())) & ~15U;
    put_words(system.space.memory(), sp, words);
    return sp;
}

} // namespace pkbench::os
