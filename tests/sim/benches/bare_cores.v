// Small cores with few of our ports, for the port map.

// Trains on every pattern, a beat of two inputs at a time, and answers with a pulse. It has no
// ready and no last, packs its inputs into one bus, and keeps its weights apart.
module pulsed #(parameter WRAPS = 0) (
    input clock, input rst, input enable, input [7:4] command, output reg [0:1] status
);
    reg signed [2:0] bias, w[1:4];
    reg [1:0] early;
    reg second;
    wire [4:1] x = {command[5:4], early};
    wire label = !command[6];
    integer i, sum;

    function signed [2:0] moved(input signed [2:0] weight, input up);
        moved = !WRAPS && weight == (up ? 3 : -4) ? weight : weight + (up ? 3'sd1 : -3'sd1);
    endfunction

    always @(posedge clock) begin
        status <= 0;
        if (rst) begin
            {bias, second} <= 0;
            for (i = 1; i <= 4; i = i + 1) w[i] <= 0;
        end else if (command[7] & enable) begin
            {early, second} <= {command[5:4], !second};
            if (second) begin
                sum = bias;
                for (i = 1; i <= 4; i = i + 1) sum = x[i] ? sum + w[i] : sum - w[i];
                status <= {1'b1, sum <= 0};
                if ((label ? sum : -sum) <= 0) begin
                    bias <= moved(bias, label);
                    for (i = 1; i <= 4; i = i + 1) w[i] <= moved(w[i], x[i] == label);
                end
            end
        end
    end
endmodule

// The built-in network `xor`, by other means.
module gate #(parameter WRONG = 0) (
    input clk, input rst, input go, input [1:0] x, output done, output [1:0] v
);
    assign done = go;
    assign v = {WRONG ? !x : ~^x, 1'b1};
endmodule
