// A unit for VexRiscv's CFU port. It computes (a ^ b) * 5, takes one command at a time, and answers
// the instruction whose funct3 is n after 2^n cycles. A program turns the port on by setting
// the top bit of CSR 0xbc0.
module function_unit (
    input logic clk, reset
);
  `define PORT(name) VexRiscv.CfuPlugin_bus_``name
  logic [7:0] cycles_left;
  logic [31:0] result;
  wire answers = cycles_left == 1;
  wire ends = answers && `PORT(rsp_ready);
  wire accepts = cycles_left == 0 || ends;

  always_ff @(posedge clk) begin
    if (reset) cycles_left <= 0;
    else if (accepts && `PORT(cmd_valid)) begin
      cycles_left <= 1 << `PORT(cmd_payload_function_id[2:0]);
      result <= (`PORT(cmd_payload_inputs_0) ^ `PORT(cmd_payload_inputs_1)) * 5;
    end else if (ends || cycles_left > 1) cycles_left <= cycles_left - 1;
  end

  // The wrapper leaves these inputs open.
  /* verilator lint_off ASSIGNIN */
  assign `PORT(cmd_ready) = accepts;
  assign `PORT(rsp_valid) = answers;
  assign `PORT(rsp_payload_outputs_0) = result;
endmodule

bind VexRiscv function_unit unit (.clk, .reset);
