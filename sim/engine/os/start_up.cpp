#include "os/start_up.hpp"

#include "os/failure.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kMaxArgumentBytes = 2 << 20; // a quarter of the stack, as in Linux
constexpr u32 kThreadPointer = 0xffff0ff0;

void put_words(Memory& memory, u32 address, const std::vector<u32>& words) {
    const auto bytes = static_cast<u32>(4 * words.size());
    std::memcpy(memory.change(address, bytes).data(), words.data(), bytes);
}

std::vector<u32> auxiliary_vector(const Launch& launch, u32 name, u32 random_bytes) {
    constexpr u32 kHeaderBytes = 32;
    constexpr u32 kCapabilities = 0x97; // SWP, halfword transfers, Thumb, long multiplies, DSP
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
        {16, kCapabilities},                               // AT_HWCAP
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

u32 push_arguments(System& system) {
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
        const std::vector<u32> vector = auxiliary_vector(launch, words[1], sp);
        words.insert(words.end(), vector.begin(), vector.end());
    }
    words.insert(words.end(), {0, 0}); // AT_NULL
    sp = (sp - static_cast<u32>(4 * words.size())) & ~15U;
    put_words(system.space.memory(), sp, words);
    return sp;
}

// The entry points and their contracts are those of Linux's kernel_user_helpers.rst. With one
// thread, and no signal delivered inside them, plain loads and stores are atomic. They are timed
// like any other code.
void map_user_helpers(Memory& memory) {
    constexpr u32 kReturn = 0xe12fff1e; // bx lr
    memory.protect(kUserHelpers, Memory::kPageBytes, Memory::kRead | Memory::kExecute);
    put_words(memory, 0xffff0f60, // cmpxchg64(&old, &new, address)
              {
                  0xe92d4070, // push {r4, r5, r6, lr}
                  0xe8900030, // ldm r0, {r4, r5}
                  0xe8920048, // ldm r2, {r3, r6}
                  0xe0330004, // eors r0, r3, r4
                  0x00360005, // eorseq r0, r6, r5
                  0x08910030, // ldmeq r1, {r4, r5}
                  0x08820030, // stmeq r2, {r4, r5}
                  0xe2700000, // rsbs r0, r0, #0
                  0xe8bd8070, // pop {r4, r5, r6, pc}
              });
    put_words(memory, 0xffff0fa0, {kReturn}); // memory_barrier()
    put_words(memory, 0xffff0fc0,             // cmpxchg(old, new, address)
              {
                  0xe5923000, // ldr r3, [r2]
                  0xe0333000, // eors r3, r3, r0
                  0x05821000, // streq r1, [r2]
                  0xe2730000, // rsbs r0, r3, #0
                  kReturn,
              });
    put_words(memory, 0xffff0fe0, {0xe59f0008, kReturn}); // get_tls(): ldr r0, kThreadPointer
    put_words(memory, 0xffff0ffc, {5});                   // the version that has all of these
}

void set_thread_pointer(Memory& memory, u32 pointer) {
    put_words(memory, kThreadPointer, {pointer});
}

} // namespace pkbench::os
