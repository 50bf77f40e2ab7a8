// The ports of a core's wrapper. The core starts at `BOOT, and traps to `STUB: see stub.hpp.
`define STUB 32'hffff_f000
`define BOOT 32'hffff_f080

input logic clock, reset,

// On Wishbone, `valid` is ACK, `ready` is unused, and `continues` is set until a burst's last word.
output logic fetch_asks, fetch_continues,
output logic [31:0] fetch_address,
input logic fetch_ready, fetch_valid,
input logic [31:0] fetch_word,

output logic data_asks, data_continues, data_writes,
output logic [3:0] data_lanes,
output logic [31:0] data_address, data_written,
input logic data_ready, data_valid,
input logic [31:0] data_word,

// An mret points the fetch unit at its target in this cycle.
output logic restarts,

// An instruction, ecall included, is now sure to complete. `retired_age` cycles ago it passed the
// point of the pipeline at which a CSR instruction reads mcycle.
output logic retires,
output logic [31:0] retired_pc, retired_age
