// The limiter, and the step that a training pattern takes, from its sum.
module serial_step #(
    parameter RULE = 1,  // 0 lms, 1 gated, 2 increment
    parameter signed [63:0] DEAD_ZONE = 0,
    parameter signed [63:0] TARGET = 1,
    parameter SHIFT = 0
) (
    input  wire signed [63:0] sum,
    input  wire               label,
    input  wire               by_sign,
    output wire signed [7:0]  verdict,
    output wire signed [63:0] delta
);
    localparam signed [63:0] HALF = (64'sd1 << SHIFT) >> 1;

    wire signed [63:0] margin = label ? sum : -sum;
    wire signed [63:0] q = (TARGET - margin + HALF) >>> SHIFT;
    wire recognised = margin > DEAD_ZONE;
    wire signed [63:0] band = by_sign ? 64'sd0 : DEAD_ZONE;

    assign verdict = sum > band ? 8'sd1 : sum < -band ? -8'sd1 : 8'sd0;
    assign delta = RULE == 0 ? q : recognised ? 64'sd0 : RULE == 1 && q > 1 ? q : 64'sd1;
endmodule
