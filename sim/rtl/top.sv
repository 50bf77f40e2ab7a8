// What every core looks like to the harness. A wrapper in cores/ is the module `core`, with the
// ports of core_ports.svh.
//
// The inputs are given a cycle early and registered here, so Verilator settles the core's logic
// once a cycle instead of three times.
module top (
    input logic clock,
    input logic next_reset,
    input logic next_fetch_ready, next_fetch_valid, next_data_ready, next_data_valid,
    input logic [31:0] next_fetch_word, next_data_word,

    output logic fetch_asks, fetch_continues, data_asks, data_continues, data_writes,
    output logic [3:0] data_lanes,
    output logic [31:0] fetch_address, data_address, data_written,
    output logic restarts, retires,
    output logic [31:0] retired_pc, retired_age
);
  logic reset, fetch_ready, fetch_valid, data_ready, data_valid;
  logic [31:0] fetch_word, data_word;

  always_ff @(posedge clock) begin
    reset <= next_reset;
    {fetch_ready, fetch_valid, fetch_word} <= {next_fetch_ready, next_fetch_valid, next_fetch_word};
    {data_ready, data_valid, data_word} <= {next_data_ready, next_data_valid, next_data_word};
  end

  core core (.*);
endmodule
