// Gives hot blocks host code in place of their first handler, and links it from block to block.
// No page of it is ever writable and executable at once.
#pragma once

#include <memory>
#include <unordered_map>

#include "exec/compiler.hpp"
#include "fast/host_code/x86_64.hpp"

namespace pkbench::host_code {

class HostCode final : public Compiler {
public:
    // Null if this build, this host or a window as large as `memory`'s cannot have it.
    static std::unique_ptr<Compiler> make(const Memory& memory,
                                          const InstructionSet::Traits& traits);
    explicit HostCode(const InstructionSet::Traits& traits);

    bool compile(std::span<Op> ops, std::span<const Step> steps) override;
    void link(const Op& exit) override;

private:
    [[nodiscard]] bool has(const Op& first) const;
    [[nodiscard]] static const u8* code_of(const Op& first);
    [[nodiscard]] bool protect(std::size_t from, std::size_t to, int protection) const;

    InstructionSet::Traits traits_;
    LazyArray<u8> memory_; // the code, and then the links, which it must be near
    Buffer buffer_;
    std::size_t links_used_ = 0;
    bool is_full_ = false; // later blocks then stay with the interpreter
    // The links that still lead to the interpreter: by the first op of the block that they should
    // lead to, or by their exit while that is not known.
    std::unordered_multimap<const Op*, const u8**> awaiting_code_;
    std::unordered_map<const Op*, const u8**> awaiting_target_;
};

} // namespace pkbench::host_code
