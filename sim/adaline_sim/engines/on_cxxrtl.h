// The component as CXXRTL translates its netlist.

#include <cstdio>

// CXXRTL forces its operators inline before they are simplified, and the compiler then spends
// most of its time on one huge function. Left to choose, it builds sooner and runs no slower.
#define __always_inline__ __hot__
#include "design.cc"

#ifdef WAVEFORM
#include <cxxrtl/cxxrtl_vcd.h>
#endif

struct Simulation {
  cxxrtl_design::p_top top;
  bool single_pass = false;

#ifdef WAVEFORM
  cxxrtl::debug_items items;
  cxxrtl::vcd_writer vcd;
  std::FILE *file;

  explicit Simulation(const char *vcd_path) : file(std::fopen(vcd_path, "wb")) {
    top.debug_info(&items, nullptr, "dut ");
    vcd.timescale(1, "ns");
    vcd.add_without_memories(items);
  }

  void sample(int64_t time) {
    top.debug_eval();
    vcd.sample(time);
    std::fwrite(vcd.buffer.data(), 1, vcd.buffer.size(), file);
    vcd.buffer.clear();
  }

  bool finish() {
    bool whole = !std::ferror(file);
    return !std::fclose(file) && whole;
  }
#else
  explicit Simulation(const char *) { single_pass = top.eval(); }
  void sample(int64_t) {}
  bool finish() { return true; }
#endif

  void set_reset(bool level) { top.p_rst.set(level); }

  // One evaluation can settle the outputs and compute the next state as well, if the design has
  // no feedback wires.
  void settle(int64_t cycle) {
    if (single_pass) {
      rise();
      return;
    }
    top.p_clk.set(false);
    top.step();
    top.p_clk.set(cycle > 0);
    sample(cycle * PERIOD_NS);
    top.p_clk.set(false);
    sample(cycle * PERIOD_NS + PERIOD_NS / 2);
  }

  void clock() {
    if (!single_pass)
      rise();
    top.commit();
  }

  void rise() {
    top.prev_p_clk.set(false);
    top.p_clk.set(true);
    top.eval();
  }
};

template <size_t Bits> static auto &bits(cxxrtl::value<Bits> &port) { return port.data; }
template <size_t Bits> static auto &bits(cxxrtl::wire<Bits> &port) { return port.curr.data; }
template <class Port> static void drive(Port &port, bool level) { port.set(level); }
template <class Port> static bool is_high(Port &port) { return bits(port)[0]; }
