// A second implementation of the exported core's interface, for `adaline verify --rtl`.
//
// It shares nothing with the core: it visits one weight a clock and does one thing at a time, and
// it has its own port names and an active-low reset. The defaults match `--inputs 4`.
module serial_adaline #(
    parameter INPUTS = 4,
    parameter LANES = INPUTS,
    parameter WEIGHT_BITS = 11,
    parameter RULE = 1,
    parameter DEAD_ZONE = 8,
    parameter TARGET = 32,
    parameter SHIFT = 3,
    parameter BY_SIGN = 1,  // the dead zone applies only in training
    // The widths of the fields, which follow from those above.
    parameter INDEX_BITS = $clog2(INPUTS + 1),
    parameter SUM_BITS = WEIGHT_BITS + $clog2(INPUTS + 2),
    parameter DELTA_BITS = ($clog2(TARGET + 1) > SUM_BITS ? $clog2(TARGET + 1) : SUM_BITS) + 2,
    parameter X_SPAN = (LANES + 7) / 8 * 8,
    parameter WEIGHT_SPAN = (WEIGHT_BITS + 7) / 8 * 8,
    parameter INDEX_SPAN = (INDEX_BITS + 7) / 8 * 8,
    parameter SUM_SPAN = (SUM_BITS + 7) / 8 * 8,
    parameter DELTA_SPAN = (DELTA_BITS + 7) / 8 * 8
) (
    input  wire                              aclk,
    input  wire                              aresetn,

    input  wire [X_SPAN-1:0]                 pattern_tdata,
    input  wire [1:0]                        pattern_tuser,
    input  wire                              pattern_tlast,
    input  wire                              pattern_tvalid,
    output wire                              pattern_tready,

    output reg  [DELTA_SPAN+8+SUM_SPAN-1:0]  result_tdata,
    output reg                               result_tuser,
    output wire                              result_tvalid,
    input  wire                              result_tready,

    input  wire [INDEX_SPAN+WEIGHT_SPAN-1:0] access_tdata,
    input  wire                              access_tuser,
    input  wire                              access_tvalid,
    output wire                              access_tready,

    output reg  [WEIGHT_SPAN-1:0]            reply_tdata,
    output wire                              reply_tvalid,
    input  wire                              reply_tready
);
    localparam BEATS = (INPUTS + LANES - 1) / LANES;
    localparam signed [63:0] HIGHEST = (64'sd1 << (WEIGHT_BITS - 1)) - 1;
    localparam signed [63:0] LOWEST = -HIGHEST - 1;
    localparam TAKE = 0, SUM = 1, DECIDE = 2, ADAPT = 3, ANSWER = 4, REPLY = 5;

    reg [2:0] state;
    reg signed [WEIGHT_BITS-1:0] weights [0:INPUTS];
    reg [BEATS*LANES-1:0] x;
    reg label, train;
    reg signed [63:0] sum;
    integer beat, index, cleared;

    wire signed [7:0] verdict;
    wire signed [63:0] step;
    serial_step #(.RULE(RULE), .DEAD_ZONE(DEAD_ZONE), .TARGET(TARGET), .SHIFT(SHIFT)) decision (
        .sum(sum), .label(label), .by_sign(BY_SIGN && !train), .verdict(verdict), .delta(step)
    );
    wire signed [63:0] delta = train ? step : 64'sd0;

    wire [BEATS*LANES:0] terms = {x, 1'b1};
    wire signed [63:0] weight = weights[index];
    wire signed [63:0] moved = terms[index] == label ? weight + delta : weight - delta;
    wire signed [63:0] clamped = moved > HIGHEST ? HIGHEST : moved < LOWEST ? LOWEST : moved;
    wire [INDEX_BITS-1:0] wanted = access_tdata[WEIGHT_SPAN +: INDEX_BITS];

    assign pattern_tready = state == TAKE;
    assign access_tready = state == TAKE && beat == 0 && !pattern_tvalid;
    assign result_tvalid = state == ANSWER;
    assign reply_tvalid = state == REPLY;

    always @(posedge aclk) begin
        case (state)
            TAKE: if (pattern_tvalid) begin
                if (beat < BEATS) x[beat*LANES +: LANES] <= pattern_tdata[LANES-1:0];
                beat <= beat + 1;
                if (pattern_tlast || BEATS == 1) begin
                    {train, label} <= pattern_tuser;
                    {beat, index, sum, result_tdata} <= 0;
                    result_tuser <= beat != BEATS - 1;
                    state <= beat == BEATS - 1 ? SUM : ANSWER;
                end
            end else if (access_tvalid && access_tready) begin
                reply_tdata <= wanted <= INPUTS ? weights[wanted] : 0;
                if (access_tuser && wanted <= INPUTS)
                    weights[wanted] <= access_tdata[WEIGHT_BITS-1:0];
                state <= REPLY;
            end
            SUM: begin
                sum <= terms[index] ? sum + weight : sum - weight;
                index <= index == INPUTS ? 0 : index + 1;
                if (index == INPUTS) state <= DECIDE;
            end
            DECIDE: begin
                result_tdata <= {delta[DELTA_SPAN-1:0], verdict, sum[SUM_SPAN-1:0]};
                state <= delta != 0 ? ADAPT : ANSWER;
            end
            ADAPT: begin
                weights[index] <= clamped[WEIGHT_BITS-1:0];
                index <= index == INPUTS ? 0 : index + 1;
                if (index == INPUTS) state <= ANSWER;
            end
            ANSWER: if (result_tready) state <= TAKE;
            default: if (reply_tready) state <= TAKE;
        endcase
        if (!aresetn) begin
            state <= TAKE;
            beat <= 0;
            for (cleared = 0; cleared <= INPUTS; cleared = cleared + 1) weights[cleared] <= 0;
        end
    end
endmodule
