// CV32E40P with its default parameters. An instruction is timed as it leaves ID, since a CSR is
// read in the first cycle of EX, however long that stage then stalls.
module core (
    `include "core_ports.svh"
);
  cv32e40p_top cpu (
      .clk_i(clock), .rst_ni(!reset), .pulp_clock_en_i(1'b0), .scan_cg_en_i(1'b0),
      .boot_addr_i(`BOOT), .mtvec_addr_i(`STUB), .hart_id_i('0), .fetch_enable_i(1'b1),

      .instr_req_o(fetch_asks), .instr_addr_o(fetch_address),
      .instr_gnt_i(fetch_asks && fetch_ready), .instr_rvalid_i(fetch_valid),
      .instr_rdata_i(fetch_word),

      .data_req_o(data_asks), .data_addr_o(data_address), .data_we_o(data_writes),
      .data_be_o(data_lanes), .data_wdata_o(data_written),
      .data_gnt_i(data_asks && data_ready), .data_rvalid_i(data_valid), .data_rdata_i(data_word),

      .irq_i('0), .debug_req_i(1'b0), .dm_halt_addr_i('0), .dm_exception_addr_i('0)
  );
  assign {fetch_continues, data_continues} = '0;

  `define CORE cpu.core_i
  assign retires = `CORE.id_valid && `CORE.is_decoding;
  assign retired_pc = `CORE.pc_id;
  assign retired_age = 0;
  assign restarts = `CORE.pc_set && `CORE.pc_mux_id == cv32e40p_pkg::PC_MRET;
endmodule
