#include "observers/leaks/secrets.hpp"

namespace pkbench::leaks {

void Secrets::admit(Bits address, u32 bytes, bool stores) {
    chosen = when(in_doubt, kAll);
    if (!runs) {
        return;
    }
    note_address(operation.address, address, bytes, stores);
    if (state.marks.may_await(address.value)) {
        state.marks.read(address.value, when(operation.loads > 0, bytes));
        state.marks.lose(address.value, when(stores, bytes));
    }
}

// A conditional move or sum selects as a mask would. Of anything slower, the whole result is
// secret.
u32 Secrets::in_either_case(u32 index, Bits x) const {
    // A push or a pop has been reported, and would otherwise make every local's address secret.
    if (operation.write_back && operation.base == index && operation.stack_pointer == index) {
        return state.masks[index] | x.secret;
    }
    const bool selects = operation.kind == Class::Alu || operation.kind == Class::ShiftByRegister ||
                         operation.kind == Class::Float;
    const bool is_result = ((operation.writes & kGeneralRegisters) >> index & 1) != 0;
    return is_result && !selects ? kAll : either(x, r(index)).secret;
}

void track(PKBENCH_HANDLER_PARAMETERS) {
    {
        const Site& site = Site::of(*op);
        Secrets core(*context, memory, site.operation);
        site.step.semantics->track(site.step.semantics->meaning, core, site.step);
    }
    PKBENCH_GO_TO(op + 1);
}

} // namespace pkbench::leaks
