// VexRiscv, in LiteX's Full variant. An instruction is timed as it leaves the execute stage, where
// CSRs are read. A branch or a cache miss can still cancel it, so it is told of two stages later.
module core (
    `include "core_ports.svh"
);
  logic [2:0] fetch_cycle_type, data_cycle_type;
  VexRiscv cpu (
      .clk(clock), .reset, .externalResetVector(`BOOT),

      .iBusWishbone_STB(fetch_asks), .iBusWishbone_ADR(fetch_address[31:2]),
      .iBusWishbone_CTI(fetch_cycle_type), .iBusWishbone_ACK(fetch_valid),
      .iBusWishbone_DAT_MISO(fetch_word), .iBusWishbone_ERR(1'b0),

      .dBusWishbone_STB(data_asks), .dBusWishbone_ADR(data_address[31:2]),
      .dBusWishbone_WE(data_writes), .dBusWishbone_SEL(data_lanes),
      .dBusWishbone_DAT_MOSI(data_written), .dBusWishbone_CTI(data_cycle_type),
      .dBusWishbone_ACK(data_valid), .dBusWishbone_DAT_MISO(data_word), .dBusWishbone_ERR(1'b0),

      .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray('0)
  );
  localparam logic [2:0] IncrementingBurst = 3'b010;
  assign {fetch_address[1:0], data_address[1:0]} = '0;
  assign fetch_continues = fetch_cycle_type == IncrementingBurst;
  assign data_continues = data_cycle_type == IncrementingBurst;

  // An ecall is removed in the execute stage, and only its exception goes on down the pipeline.
  localparam logic [3:0] MachineCall = 11;
  logic [31:0] now, left_execute, in_write_back, call_cycle, call_pc;
  always_ff @(posedge clock) begin
    now <= now + 1;
    if (!cpu.memory_arbitration_isStuck) left_execute <= now;
    if (!cpu.writeBack_arbitration_isStuck) in_write_back <= left_execute;
    if (cpu.CsrPlugin_selfException_valid) {call_cycle, call_pc} <= {now, cpu.execute_PC};
  end
  wire calls = cpu.CsrPlugin_hadException && cpu.CsrPlugin_trapCause == MachineCall;
  assign retires = cpu.lastStageIsFiring || calls;
  assign retired_pc = calls ? call_pc : cpu.lastStagePc;
  assign retired_age = now - (calls ? call_cycle : in_write_back);
  assign restarts = cpu.CsrPlugin_jumpInterface_valid && !cpu.CsrPlugin_hadException;
endmodule
