// Ibex. An instruction is timed as it leaves the ID/EX stage, where CSRs are read.
module core (
    `include "core_ports.svh"
);
  ibex_top #(
      .RV32M(ibex_pkg::`MULTIPLIER),
      .BranchTargetALU(`BRANCH_TARGET_ALU),
      .WritebackStage(`WRITEBACK_STAGE)
  ) cpu (
      .clk_i(clock), .rst_ni(!reset), .scan_rst_ni(1'b1), .test_en_i(1'b0), .ram_cfg_i('0),
      .hart_id_i('0), .boot_addr_i(`STUB), .fetch_enable_i(ibex_pkg::IbexMuBiOn),

      .instr_req_o(fetch_asks), .instr_addr_o(fetch_address),
      .instr_gnt_i(fetch_asks && fetch_ready), .instr_rvalid_i(fetch_valid),
      .instr_rdata_i(fetch_word), .instr_rdata_intg_i('0), .instr_err_i(1'b0),

      .data_req_o(data_asks), .data_addr_o(data_address), .data_we_o(data_writes),
      .data_be_o(data_lanes), .data_wdata_o(data_written),
      .data_gnt_i(data_asks && data_ready), .data_rvalid_i(data_valid),
      .data_rdata_i(data_word), .data_rdata_intg_i('0), .data_err_i(1'b0),

      .irq_software_i(1'b0), .irq_timer_i(1'b0), .irq_external_i(1'b0), .irq_fast_i('0),
      .irq_nm_i(1'b0), .debug_req_i(1'b0),
      .scramble_key_valid_i(1'b0), .scramble_key_i('0), .scramble_nonce_i('0)
  );
  assign {fetch_continues, data_continues} = '0;

  `define CORE cpu.u_ibex_core
  `define CONTROLLER `CORE.id_stage_i.controller_i
  // With a write-back stage, an ecall is never done: the controller flushes it instead.
  wire calls = `CONTROLLER.ecall_insn && `CONTROLLER.ctrl_fsm_ns == ibex_pkg::FLUSH;
  assign retires = `CONTROLLER.ecall_insn ? calls : `CORE.instr_id_done;
  assign retired_pc = `CORE.pc_id;
  assign retired_age = 0;
  assign restarts = `CORE.pc_set && `CORE.pc_mux_id == ibex_pkg::PC_ERET;
endmodule
