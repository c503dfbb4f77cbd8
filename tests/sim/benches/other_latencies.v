// Two designs for `--inputs 4`, as unlike the core in timing as can be. They use examples/own_rtl.
`define PORTS \
    input wire clk, input wire rst, \
    input wire [7:0] s_axis_tdata, input wire [1:0] s_axis_tuser, \
    input wire s_axis_tvalid, output wire s_axis_tready, \
    output wire [39:0] m_axis_tdata, output wire m_axis_tvalid, input wire m_axis_tready, \
    input wire [23:0] s_axis_weight_tdata, input wire s_axis_weight_tuser, \
    input wire s_axis_weight_tvalid, output wire s_axis_weight_tready, \
    output wire [15:0] m_axis_weight_tdata, output wire m_axis_weight_tvalid, \
    input wire m_axis_weight_tready

// No latency: a pattern or an access is taken in the clock in which its answer is.
module instant (`PORTS);
    reg signed [10:0] w [0:4];
    reg replying;
    wire [4:0] x = {s_axis_tdata[3:0], 1'b1};
    wire [2:0] index = s_axis_weight_tdata[18:16];
    wire label = s_axis_tuser[0];
    wire signed [63:0] sum = w[0] + (x[1] ? w[1] : -w[1]) + (x[2] ? w[2] : -w[2])
        + (x[3] ? w[3] : -w[3]) + (x[4] ? w[4] : -w[4]);
    wire signed [63:0] step;
    wire signed [63:0] delta = s_axis_tuser[1] ? step : 0;
    wire [7:0] verdict;
    serial_step #(.DEAD_ZONE(8), .TARGET(32), .SHIFT(3)) decision (sum, label, !s_axis_tuser[1], verdict, step);

    assign m_axis_tdata = {delta[15:0], verdict, sum[15:0]};
    assign m_axis_tvalid = s_axis_tvalid && !replying;
    assign s_axis_tready = m_axis_tready && !replying;
    assign m_axis_weight_tdata = index < 5 ? w[index] : 0;
    assign m_axis_weight_tvalid = s_axis_weight_tvalid && !m_axis_tvalid;
    assign s_axis_weight_tready = m_axis_weight_tready && !m_axis_tvalid;

    integer i, moved;
    always @(posedge clk) begin
        replying <= !rst && m_axis_weight_tvalid && !m_axis_weight_tready;
        for (i = 0; i < 5; i = i + 1) begin
            moved = x[i] == label ? w[i] + delta : w[i] - delta;
            if (rst) w[i] <= 0;
            else if (s_axis_tvalid && s_axis_tready)
                w[i] <= moved > 1023 ? 1023 : moved < -1024 ? -1024 : moved;
            else if (s_axis_weight_tvalid && s_axis_weight_tready && s_axis_weight_tuser && index == i)
                w[i] <= s_axis_weight_tdata[10:0];
        end
    end
endmodule

// A pattern every 32 clocks, into a queue of four results, which overflows unless it is CAREFUL.
module slow #(parameter CAREFUL = 1) (`PORTS);
    reg [39:0] queue [0:3];
    reg [2:0] head, tail;
    reg [4:0] clocks;
    wire [39:0] result;
    wire ready, valid;
    wire room = !CAREFUL || (head ^ tail) != 4;
    serial_adaline inner (
        clk, !rst, s_axis_tdata, s_axis_tuser, 1'b1, s_axis_tvalid && !clocks, ready,
        result, , valid, room,
        s_axis_weight_tdata, s_axis_weight_tuser, s_axis_weight_tvalid, s_axis_weight_tready,
        m_axis_weight_tdata, m_axis_weight_tvalid, m_axis_weight_tready
    );
    assign s_axis_tready = ready && !clocks;
    assign m_axis_tdata = queue[head[1:0]];
    assign m_axis_tvalid = head != tail;

    always @(posedge clk) begin
        clocks <= clocks + 1;
        if (valid && room) {queue[tail[1:0]], tail} <= {result, tail + 3'd1};
        if (m_axis_tvalid && m_axis_tready) head <= head + 1;
        if (rst) {head, tail, clocks} <= 0;
    end
endmodule
