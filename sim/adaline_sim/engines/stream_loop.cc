// The compiled engine's loop. It follows the same rules as engines/python.py, cycle for cycle.
// streams.h lists the component's ports as STREAMS(INPUT, OUTPUT). simulation.h is on_verilator.h
// or on_cxxrtl.h. Each has a `Simulation`, whose `settle` lets the outputs follow the inputs and
// whose `clock` ends the cycle, and `bits`, `drive` and `is_high` for its ports.

#include <cstdint>
#include <cstring>

#include "simulation.h"
#include "streams.h"

#define EXPORTED extern "C" __attribute__((visibility("default")))

// Both structures are all 64-bit fields, and are mirrored in engines/compiled.py.
struct Stream {
  int64_t words, count, stall_period;
  const uint8_t *stalls;
  const uint64_t *zero_mask;
  uint64_t *payloads;
  int64_t *appeared, *taken;
  int64_t transfers, left, pending;
};

struct Run {
  int64_t cycle, end, rounds, patience, until_zero;
  int64_t rounds_done, fault, fault_stream;
};

enum Fault { NONE, HANG, SURPLUS, UNSTABLE };

static bool stalled(const Stream &s, int64_t cycle) {
  return s.stall_period && s.stalls[cycle % s.stall_period];
}

// Returns the level of valid.
static bool offer(Stream &s, int64_t cycle, void *payload, size_t bytes) {
  if (!s.pending && s.left && !stalled(s, cycle)) {
    s.pending = true;
    s.appeared[s.transfers] = cycle;
    std::memcpy(payload, s.payloads + (s.count - s.left) * s.words, bytes);
  }
  return s.pending;
}

static Fault receive(Stream &s, int64_t cycle, bool valid, const void *payload, size_t bytes) {
  uint64_t *slot = s.payloads + s.transfers * s.words;
  if (s.pending)
    return valid && !std::memcmp(slot, payload, bytes) ? NONE : UNSTABLE;
  if (!valid)
    return NONE;
  if (!s.left)
    return SURPLUS;
  slot[s.words - 1] = 0;
  std::memcpy(slot, payload, bytes);
  s.pending = true;
  s.appeared[s.transfers] = cycle;
  return NONE;
}

static bool transfer(Stream &s, int64_t cycle, bool ready) {
  if (!s.pending || !ready)
    return false;
  s.taken[s.transfers++] = cycle;
  s.pending = false;
  s.left--;
  return true;
}

static bool round_was_zero(const Stream &s) {
  for (int64_t at = s.transfers - s.count; at < s.transfers; at++)
    for (int64_t word = 0; word < s.words; word++)
      if (s.payloads[at * s.words + word] & s.zero_mask[word])
        return false;
  return true;
}

EXPORTED Simulation *open_simulation(const char *vcd_path) { return new Simulation(vcd_path); }

// Returns nonzero if the waveform could not be written whole.
EXPORTED int close_simulation(Simulation *simulation) {
  bool whole = simulation->finish();
  delete simulation;
  return !whole;
}

EXPORTED void reset(Simulation *simulation, int64_t cycle) {
  auto &top = simulation->top;
#define IDLE_INPUT(index, payload, valid, ready) drive(top.valid, false);
#define IDLE_OUTPUT(index, payload, valid, ready) drive(top.ready, false);
  STREAMS(IDLE_INPUT, IDLE_OUTPUT)
  simulation->set_reset(true);
  simulation->settle(cycle);
  simulation->clock();
  simulation->set_reset(false);
}

EXPORTED void exchange(Simulation *simulation, Run *run, Stream *streams) {
  auto &top = simulation->top;
  int64_t &cycle = run->cycle;
  while (run->rounds_done < run->rounds) {
    int64_t left = 0, quiet = 0;
#define REFILL(index, payload, valid, ready) left += streams[index].left = streams[index].count;
    STREAMS(REFILL, REFILL)
    while (left) {
      if (cycle == run->end)
        return;
#define DRIVE_INPUT(index, payload, valid, ready) \
  drive(top.valid, offer(streams[index], cycle, &bits(top.payload), sizeof bits(top.payload)));
#define DRIVE_OUTPUT(index, payload, valid, ready) drive(top.ready, !stalled(streams[index], cycle));
      STREAMS(DRIVE_INPUT, DRIVE_OUTPUT)
      simulation->settle(cycle);

      int64_t moved = 0;
#define WATCH_INPUT(index, payload, valid, ready) \
  moved += transfer(streams[index], cycle, is_high(top.ready));
#define WATCH_OUTPUT(index, payload, valid, ready)                                  \
  run->fault_stream = index;                                                        \
  if ((run->fault = receive(streams[index], cycle, is_high(top.valid),              \
                            &bits(top.payload), sizeof bits(top.payload))))         \
    return;                                                                         \
  WATCH_INPUT(index, payload, valid, ready)
      STREAMS(WATCH_INPUT, WATCH_OUTPUT)
      simulation->clock();
      cycle++;

      left -= moved;
      quiet = moved ? 0 : quiet + 1;
      if (quiet == run->patience) {
        run->fault = HANG;
        return;
      }
    }
    run->rounds_done++;
    if (run->until_zero >= 0 && round_was_zero(streams[run->until_zero]))
      return;
  }
}
