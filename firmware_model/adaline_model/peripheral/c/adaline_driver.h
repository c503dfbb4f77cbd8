/* Driver for the ADALINE peripheral. SPDX-License-Identifier: 0BSD
 *
 * Freestanding C99: no allocation, no library calls, no multiplication or division, and no wait
 * without a bound. A call checks its arguments and the peripheral's state first, so that it never
 * provokes an error response, and a call that it rejects changes nothing. Calls on one peripheral
 * must not overlap, but for adaline_acknowledge.
 */
#ifndef ADALINE_DRIVER_H
#define ADALINE_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

#include "adaline_registers.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A pattern is this many words, with x1 in bit 0 of the first. A 1 is +1 and a 0 is -1. */
#define ADALINE_WORDS(inputs) (((inputs) + 31u) >> 5)

typedef enum {
    ADALINE_OK = 0,
    ADALINE_ERROR_BUS,      /* a bus function failed */
    ADALINE_ERROR_IDENTITY, /* no such peripheral is there, or its register map is another */
    ADALINE_ERROR_ARGUMENT, /* a value is out of this core's range, or it has no such operation */
    ADALINE_ERROR_BUSY,     /* a run is going on */
    ADALINE_ERROR_FULL,     /* the pattern memory is full */
    ADALINE_ERROR_EMPTY,    /* there is no stored pattern to run on */
    ADALINE_ERROR_TIMEOUT   /* the run has not ended yet; it goes on */
} adaline_error;

/* One aligned 32-bit access, at a byte offset from the base. Return 0 if it succeeded. */
typedef int adaline_reader(void *context, uint32_t offset, uint32_t *word);
typedef int adaline_writer(void *context, uint32_t offset, uint32_t word);

/* Filled in by adaline_open. The sizes may be read. */
typedef struct {
    adaline_reader *read;
    adaline_writer *write;
    void *context;
    uint32_t inputs, weight_count, weight_bits, level_bits, lanes, capacity;
    bool quadratic;
    bool answers_by_sign; /* adaline_recognise gives the sum's sign, whatever the dead zone */
    uint32_t elements;    /* 1, or one for each fixed sum, or class after any hidden */
    uint32_t hidden;      /* of a MADALINE, whose classes have hidden * regions + 1 weights */
    uint32_t input_bits, output_bits; /* where the inputs are samples; else 0 */
    uint32_t features;                /* ADALINE_HAS_... */
    uint32_t regions;                 /* verdicts of each hidden element: 1 unless it is a kernel */
    uint32_t entries;                 /* 1 unless it was built with --entries */
} adaline;

typedef enum {
    ADALINE_FROZEN,     /* no weight changes */
    ADALINE_ADAPT,      /* towards the desired response */
    ADALINE_BY_VERDICT, /* towards the verdict times the target, as an equaliser does */
    ADALINE_KEEP,       /* only store it, for adaline_start */
    ADALINE_BLIND       /* by the constant-modulus rule, where it has that */
} adaline_mode;

typedef struct {
    uint32_t rule; /* ADALINE_RULE_... */
    uint32_t shift;
    uint64_t dead_zone, target;
} adaline_settings;

/* The sum and the verdict are from before the pattern's own update. */
typedef struct {
    int64_t sum, delta;
    int32_t verdict; /* +1, -1, or 0 for unidentified; or the level that a slicer chose */
} adaline_result;

typedef struct {
    bool busy, converged;
} adaline_state;

/* Each wraps at 2^32. Where patterns stay on streams, `epochs` and `cycles` are 0. */
typedef struct {
    uint32_t patterns, updates, unidentified, epochs, cycles, checksum;
} adaline_counters;

/* Check the identity and read the sizes. Nothing is written. */
adaline_error adaline_open(adaline *device, adaline_reader *read, adaline_writer *write,
                           void *context);
/* The same, for registers that are mapped, uncached, at `base`. */
adaline_error adaline_open_mapped(adaline *device, uintptr_t base);

/* Back to the power-on weights and settings, with no stored pattern and counters at 0. */
adaline_error adaline_reset(const adaline *device);

adaline_error adaline_configure(const adaline *device, const adaline_settings *settings);
adaline_error adaline_read_settings(const adaline *device, adaline_settings *settings);

/* One pattern. A label is +1 or -1, or with classes one of them, from 0. `result` may be null.
 * A table takes it with the entry last selected. Where classes are told from samples, `pattern`
 * has one in each word, in two's complement. */
adaline_error adaline_recognise(const adaline *device, const uint32_t *pattern,
                                adaline_result *result);
adaline_error adaline_train(const adaline *device, const uint32_t *pattern, int label,
                            adaline_result *result);
/* The result of the latest pattern. */
adaline_error adaline_latest(const adaline *device, adaline_result *result);

/* With a desired response, in place of the calls above. It takes `inputs` samples, which is one
 * for a plain filter. The `sum` of `result` is the output. `result` and `residue`, the error, may
 * be null. */
adaline_error adaline_filter(const adaline *device, const int32_t *samples, int64_t desired,
                             adaline_mode mode, adaline_result *result, int64_t *residue);
/* The same for complex samples. Each is two of the `inputs`, I and then Q, and so are the rest. */
adaline_error adaline_filter_complex(const adaline *device, const int32_t *samples,
                                     const int64_t desired[2], adaline_mode mode,
                                     adaline_result result[2], int64_t residue[2]);
/* The latest complex result and its error. Either may be null. */
adaline_error adaline_latest_complex(const adaline *device, adaline_result result[2],
                                     int64_t residue[2]);
adaline_error adaline_set_step(const adaline *device, uint32_t shift, uint64_t dead_zone);

/* Where patterns stay on streams: `hold` them back, or `freeze` the weights while they pass. */
adaline_error adaline_set_flow(const adaline *device, bool hold, bool freeze);
/* The error of the latest pattern that had a desired response. */
adaline_error adaline_latest_error(const adaline *device, int64_t *residue);

/* With several elements. Results and weights are those of the element last selected, at first 0. */
adaline_error adaline_select(const adaline *device, uint32_t element);
/* With several entries. Patterns and weights are those of the entry last selected, at first 0. */
adaline_error adaline_select_entry(const adaline *device, uint32_t entry);
/* The first class with the latest pattern's largest sum, and whether others share it. */
adaline_error adaline_winner(const adaline *device, uint32_t *winner, bool *tie);

/* Index 0 is the threshold weight, or a filter's newest tap. A complex tap is two: I, then Q.
 * The plural forms take all `weight_count` of them. */
adaline_error adaline_read_weight(const adaline *device, uint32_t index, int64_t *weight);
adaline_error adaline_write_weight(const adaline *device, uint32_t index, int64_t weight);
adaline_error adaline_read_weights(const adaline *device, int64_t *weights);
adaline_error adaline_write_weights(const adaline *device, const int64_t *weights);

/* The pattern memory: add to it, count it, empty it. */
adaline_error adaline_store(const adaline *device, const uint32_t *pattern, int label);
adaline_error adaline_stored(const adaline *device, uint32_t *patterns);
adaline_error adaline_forget(const adaline *device);

/* Begin training on the stored patterns, until an epoch makes no update or for `epochs`. */
adaline_error adaline_start(const adaline *device, uint32_t epochs);
/* Have the run end with its present epoch. */
adaline_error adaline_stop(const adaline *device);
adaline_error adaline_status(const adaline *device, adaline_state *state);
/* Read the status until the run has ended, at most `polls` times. `state` may be null. */
adaline_error adaline_wait(const adaline *device, uint32_t polls, adaline_state *state);

/* Have the end of a run raise `irq`, until adaline_acknowledge. */
adaline_error adaline_enable_interrupt(const adaline *device, bool enable);
/* Lower `irq`. `pending`, which may be null, tells whether a run had ended that was not yet
 * acknowledged. A handler may call this in the middle of any other call. */
adaline_error adaline_acknowledge(const adaline *device, bool *pending);

adaline_error adaline_read_counters(const adaline *device, adaline_counters *counters);
adaline_error adaline_clear_counters(const adaline *device);

#ifdef __cplusplus
}
#endif

#endif
