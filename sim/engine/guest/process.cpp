#include "guest/process.hpp"

#include <algorithm>
#include <cstring>

#include "base/fault.hpp"

namespace pkbench::guest {
namespace {

constexpr u32 kStackBytes = 8 << 20;

u32 top_of(const Launch& launch) {
    u32 end = 0;
    for (const Segment& segment : launch.segments) {
        end = std::max(end, segment.address + segment.size);
    }
    return ((end + 0xfffff) & ~0xfffffU) + 0x100000 + kStackBytes;
}

} // namespace

Process::Process(const Launch& launch)
    : memory_(top_of(launch)), stack_(launch.stack), heap_(launch.heap), files_(launch.files),
      inputs_(launch.files), standard_input_(launch.standard_input) {
    for (const Segment& segment : launch.segments) {
        memory_.protect(segment.address, segment.size, segment.permissions);
        std::ranges::copy(segment.bytes, memory_.change(segment.address, segment.size).begin());
    }
    u32 sp = top_of(launch);
    memory_.protect(sp - kStackBytes, kStackBytes, Memory::kRead | Memory::kWrite);
    if (stack_.end == 0) {
        stack_ = {sp - kStackBytes, sp};
    }
    std::vector<u32> words{static_cast<u32>(launch.argv.size())};
    for (const std::string& argument : launch.argv) {
        sp -= static_cast<u32>(argument.size() + 1);
        std::ranges::copy(argument, memory_.change(sp, static_cast<u32>(argument.size())).begin());
        words.push_back(sp);
    }
    words.resize(words.size() + 4);
    const auto bytes = static_cast<u32>(4 * words.size());
    sp = (sp - bytes) & ~15U;
    std::memcpy(memory_.change(sp, bytes).data(), words.data(), bytes);
    initial_cpu_.r[arm::kSp] = sp;
    initial_cpu_.next = launch.entry;
    open_ = {{0, {&standard_input_, 0}},
             {1, {&output_.standard_output, 0}},
             {2, {&output_.standard_error, 0}}};
}

// The allocator keeps a size word just past the highest block that it has ever given out.
u32 Process::peak_heap_bytes() const {
    const std::span<const u8> heap = memory_.view(heap_.start, heap_.end - heap_.start);
    const auto last = std::find_if(heap.rbegin(), heap.rend(), [](u8 byte) { return byte != 0; });
    return static_cast<u32>(heap.rend() - last + 3) & ~3U;
}

void Process::supervisor_call(const arm::Instruction& call, arm::Cpu& cpu) {
    auto& r = cpu.r;
    const auto found = open_.find(r[0]);
    if ((r[7] == 3 || r[7] == 4 || r[7] == 6 || r[7] == 19) && found == open_.end()) {
        r[0] = static_cast<u32>(-9);
        return;
    }
    if ((r[7] == 3 || r[7] == 4) && !memory_.allows(r[1], r[2], Memory::kRead)) {
        r[0] = static_cast<u32>(-14);
        return;
    }
    switch (r[7]) {
    case 1:
    case 248:
        exited_ = true;
        output_.exit_status = static_cast<int>(r[0] & 0xff);
        return;
    case 3: {
        Open& file = found->second;
        const std::string bytes =
            file.content->substr(std::min(file.position, file.content->size()), r[2]);
        r[0] = static_cast<u32>(bytes.size());
        std::ranges::copy(bytes, memory_.change(r[1], r[0]).begin());
        file.position += bytes.size();
        return;
    }
    case 4: {
        Open& file = found->second;
        file.content->resize(std::max(file.content->size(), file.position + r[2]));
        std::ranges::copy(memory_.view(r[1], r[2]), file.content->data() + file.position);
        file.position += r[0] = r[2];
        return;
    }
    case 5: {
        const std::string name(reinterpret_cast<const char*>(memory_.view(r[0], 1).data()));
        if (!files_.contains(name) && (r[1] & 0100) == 0) {
            r[0] = static_cast<u32>(-2);
            return;
        }
        if ((r[1] & 01000) != 0) {
            files_[name].clear();
        }
        for (r[0] = 3; open_.contains(r[0]); ++r[0]) {
        }
        open_[r[0]] = {&files_[name], (r[1] & 02000) != 0 ? files_[name].size() : 0};
        return;
    }
    case 6:
        open_.erase(found);
        r[0] = 0;
        return;
    case 19: {
        Open& file = found->second;
        const std::array from{std::size_t{0}, file.position, file.content->size()};
        file.position = r[0] = static_cast<u32>(from[r[2] % 3]) + r[1];
        return;
    }
    default: throw Fault("unsupported system call " + std::to_string(r[7]), call.address);
    }
}

Output Process::take_output() {
    for (auto& [name, content] : files_) {
        if (!inputs_.contains(name) || inputs_[name] != content) {
            output_.files[name] = std::move(content);
        }
    }
    return std::move(output_);
}

} // namespace pkbench::guest
