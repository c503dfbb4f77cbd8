/* Driver for the ADALINE peripheral. SPDX-License-Identifier: 0BSD */
#include "adaline_driver.h"

#define TRY(call)                     \
    do {                              \
        adaline_error error = (call); \
        if (error != ADALINE_OK)      \
            return error;             \
    } while (0)

#define FIELD(word, name) (((word) & ADALINE_##name##_MASK) >> ADALINE_##name##_POSITION)

#define HAS(device, feature) (((device)->features & ADALINE_HAS_##feature) != 0u)

#define NEED(device, feature)              \
    do {                                   \
        if (!HAS(device, feature))         \
            return ADALINE_ERROR_ARGUMENT; \
    } while (0)

static adaline_error get(const adaline *device, uint32_t offset, uint32_t *word)
{
    return device->read(device->context, offset, word) ? ADALINE_ERROR_BUS : ADALINE_OK;
}

static adaline_error put(const adaline *device, uint32_t offset, uint32_t word)
{
    return device->write(device->context, offset, word) ? ADALINE_ERROR_BUS : ADALINE_OK;
}

static adaline_error get_wide(const adaline *device, uint32_t offset, uint64_t *value)
{
    uint32_t low, high;
    TRY(get(device, offset, &low));
    TRY(get(device, offset + 4u, &high));
    *value = (uint64_t)high << 32 | low;
    return ADALINE_OK;
}

static adaline_error get_signed(const adaline *device, uint32_t offset, int64_t *value)
{
    uint64_t bits;
    TRY(get_wide(device, offset, &bits));
    *value = bits >> 63 ? -(int64_t)~bits - 1 : (int64_t)bits;
    return ADALINE_OK;
}

static adaline_error get_verdict(const adaline *device, uint32_t offset, int32_t *verdict)
{
    uint32_t word;
    TRY(get(device, offset, &word));
    *verdict = word >> 31 ? -(int32_t)~word - 1 : (int32_t)word;
    return ADALINE_OK;
}

static adaline_error put_wide(const adaline *device, uint32_t offset, uint64_t value, uint32_t bits)
{
    if (bits > 32u)
        TRY(put(device, ADALINE_UPPER, (uint32_t)(value >> 32)));
    return put(device, offset, (uint32_t)value);
}

/* In halves, because a variable 64-bit shift is a library call on small processors. */
static bool fits(uint64_t value, uint32_t bits)
{
    uint32_t high = (uint32_t)(value >> 32);
    return bits >= 32u ? !(high >> (bits - 32u)) : !high && !((uint32_t)value >> bits);
}

static bool fits_signed(int64_t value, uint32_t bits)
{
    return fits(value < 0 ? ~(uint64_t)value : (uint64_t)value, bits - 1u);
}

static adaline_error idle(const adaline *device)
{
    adaline_state state;
    TRY(adaline_status(device, &state));
    return state.busy ? ADALINE_ERROR_BUSY : ADALINE_OK;
}

/* By shifts, because a multiplication is a library call on small processors. */
static uint32_t product(uint32_t a, uint32_t b)
{
    uint32_t total = 0;
    for (; b; a <<= 1, b >>= 1)
        if (b & 1u)
            total += a;
    return total;
}

/* Of the element that is selected. */
static adaline_error count_weights(const adaline *device, uint32_t *count)
{
    uint32_t element = 0;
    if (HAS(device, FIXED))
        return ADALINE_ERROR_ARGUMENT;
    if (device->hidden)
        TRY(get(device, ADALINE_ELEMENT, &element));
    *count = device->weight_count;
    if (device->hidden && element >= device->hidden)
        *count = product(device->hidden, device->regions) + 1u;
    return ADALINE_OK;
}

static adaline_error command(const adaline *device, uint32_t action)
{
    return put(device, ADALINE_COMMAND, action << ADALINE_COMMAND_ACTION_POSITION);
}

static bool sample_fits(const adaline *device, uint32_t word)
{
    return fits(word >> 31 ? ~word : word, device->input_bits - 1u);
}

static bool is_label(const adaline *device, int label)
{
    if (HAS(device, CLASSES))
        return (uint32_t)label < device->elements - device->hidden;
    return label == 1 || label == -1;
}

static adaline_error present(const adaline *device, uint32_t action, const uint32_t *pattern,
                             int label, adaline_result *result)
{
    uint32_t word;
    uint32_t words = HAS(device, SAMPLES) ? device->inputs : ADALINE_WORDS(device->inputs);
    if (HAS(device, STREAMS) || HAS(device, DESIRED))
        return ADALINE_ERROR_ARGUMENT;
    if (action != ADALINE_ACTION_RECOGNISE && (HAS(device, FIXED) || !is_label(device, label)))
        return ADALINE_ERROR_ARGUMENT;
    for (word = 0; word < words; word++)
        if (HAS(device, SAMPLES) && !sample_fits(device, pattern[word]))
            return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    for (word = 0; word < words; word++)
        TRY(put(device, ADALINE_PATTERN + (word << 2), pattern[word]));
    word = action << ADALINE_COMMAND_ACTION_POSITION;
    if (HAS(device, CLASSES) && action != ADALINE_ACTION_RECOGNISE)
        TRY(put(device, ADALINE_LABEL, (uint32_t)label));
    if (!HAS(device, CLASSES) && label > 0)
        word |= ADALINE_COMMAND_LABEL_MASK;
    TRY(put(device, ADALINE_COMMAND, word));
    return result ? adaline_latest(device, result) : ADALINE_OK;
}

static adaline_error read_features(adaline *device)
{
    static const uint32_t of_version[] = {
        ADALINE_FEATURES_OF_VERSION_1, ADALINE_FEATURES_OF_VERSION_2,
        ADALINE_FEATURES_OF_VERSION_3, ADALINE_FEATURES_OF_VERSION_4};
    uint32_t version;
    TRY(get(device, ADALINE_VERSION, &version));
    if (version == ADALINE_FEATURES_MAP_VERSION)
        TRY(get(device, ADALINE_FEATURES, &device->features));
    else if (version >= ADALINE_MAP_VERSION && version < ADALINE_FEATURES_MAP_VERSION)
        device->features = of_version[version - ADALINE_MAP_VERSION];
    else
        return ADALINE_ERROR_IDENTITY;
    return device->features & ~ADALINE_KNOWN_FEATURES ? ADALINE_ERROR_IDENTITY : ADALINE_OK;
}

static int read_mapped(void *base, uint32_t offset, uint32_t *word)
{
    *word = *(volatile uint32_t *)((uintptr_t)base + offset);
    return 0;
}

static int write_mapped(void *base, uint32_t offset, uint32_t word)
{
    *(volatile uint32_t *)((uintptr_t)base + offset) = word;
    return 0;
}

adaline_error adaline_open(adaline *device, adaline_reader *read, adaline_writer *write,
                           void *context)
{
    uint32_t word;
    device->read = read;
    device->write = write;
    device->context = context;
    TRY(get(device, ADALINE_ID, &word));
    if (word != ADALINE_IDENTITY)
        return ADALINE_ERROR_IDENTITY;
    TRY(read_features(device));
    device->elements = device->entries = device->regions = 1;
    device->hidden = device->input_bits = device->output_bits = 0;
    if (HAS(device, CLASSES) || HAS(device, FIXED))
        TRY(get(device, ADALINE_ELEMENTS, &device->elements));
    if (HAS(device, ENTRIES))
        TRY(get(device, ADALINE_ENTRIES, &device->entries));
    if (HAS(device, HIDDEN))
        TRY(get(device, ADALINE_HIDDEN, &device->hidden));
    if (HAS(device, KERNELS))
        TRY(get(device, ADALINE_REGIONS, &device->regions));
    if (HAS(device, SAMPLES)) {
        TRY(get(device, ADALINE_SAMPLES, &word));
        device->input_bits = FIELD(word, SAMPLES_INPUT_BITS);
        device->output_bits = FIELD(word, SAMPLES_OUTPUT_BITS);
    }
    TRY(get(device, ADALINE_SIZES, &word));
    device->inputs = FIELD(word, SIZES_INPUTS);
    device->lanes = FIELD(word, SIZES_LANES);
    TRY(get(device, ADALINE_WIDTHS, &word));
    device->weight_bits = FIELD(word, WIDTHS_WEIGHT_BITS);
    device->level_bits = FIELD(word, WIDTHS_LEVEL_BITS);
    device->quadratic = FIELD(word, WIDTHS_QUADRATIC) != 0;
    device->answers_by_sign = FIELD(word, WIDTHS_ANSWERS_BY_SIGN) != 0;
    TRY(get(device, ADALINE_WEIGHT_COUNT, &device->weight_count));
    return get(device, ADALINE_CAPACITY, &device->capacity);
}

adaline_error adaline_open_mapped(adaline *device, uintptr_t base)
{
    return adaline_open(device, read_mapped, write_mapped, (void *)base);
}

adaline_error adaline_reset(const adaline *device)
{
    return command(device, ADALINE_ACTION_RESET);
}

adaline_error adaline_configure(const adaline *device, const adaline_settings *settings)
{
    uint32_t bits = device->level_bits;
    NEED(device, RULE);
    if (settings->rule >= ADALINE_RULES || settings->shift > ADALINE_MAX_SHIFT ||
        settings->dead_zone >= settings->target || !fits(settings->target, bits))
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    TRY(put(device, ADALINE_RULE, settings->rule));
    TRY(put(device, ADALINE_SHIFT, settings->shift));
    /* The dead zone must stay below the target at every step. */
    TRY(put_wide(device, ADALINE_DEAD_ZONE, 0, bits));
    TRY(put_wide(device, ADALINE_TARGET, settings->target, bits));
    return put_wide(device, ADALINE_DEAD_ZONE, settings->dead_zone, bits);
}

adaline_error adaline_read_settings(const adaline *device, adaline_settings *settings)
{
    NEED(device, RULE);
    TRY(get(device, ADALINE_RULE, &settings->rule));
    TRY(get(device, ADALINE_SHIFT, &settings->shift));
    TRY(get_wide(device, ADALINE_DEAD_ZONE, &settings->dead_zone));
    return get_wide(device, ADALINE_TARGET, &settings->target);
}

adaline_error adaline_recognise(const adaline *device, const uint32_t *pattern,
                                adaline_result *result)
{
    return present(device, ADALINE_ACTION_RECOGNISE, pattern, 1, result);
}

adaline_error adaline_train(const adaline *device, const uint32_t *pattern, int label,
                            adaline_result *result)
{
    return present(device, ADALINE_ACTION_TRAIN, pattern, label, result);
}

adaline_error adaline_latest(const adaline *device, adaline_result *result)
{
    TRY(get_signed(device, ADALINE_SUM, &result->sum));
    TRY(get_signed(device, ADALINE_DELTA, &result->delta));
    return get_verdict(device, ADALINE_VERDICT, &result->verdict);
}

/* The desired response has so many `parts`. */
static adaline_error send_samples(const adaline *device, const int32_t *samples,
                                  const int64_t *desired, uint32_t parts, adaline_mode mode)
{
    uint32_t word, part, offset = ADALINE_PATTERN;
    NEED(device, MEMORY);
    NEED(device, DESIRED);
    if (mode > (HAS(device, BLIND) ? ADALINE_BLIND : ADALINE_KEEP))
        return ADALINE_ERROR_ARGUMENT;
    for (part = 0; part < parts; part++)
        if (!fits_signed(desired[part], device->output_bits))
            return ADALINE_ERROR_ARGUMENT;
    for (word = 0; word < device->inputs; word++)
        if (!fits_signed(samples[word], device->input_bits))
            return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    if (mode == ADALINE_KEEP) {
        TRY(adaline_stored(device, &word));
        if (word >= device->capacity)
            return ADALINE_ERROR_FULL;
    }
    for (word = 0; word < device->inputs; word++, offset += 4u)
        TRY(put(device, offset, (uint32_t)samples[word]));
    for (part = 0; part < parts; part++, offset += 8u) {
        TRY(put(device, offset, (uint32_t)desired[part]));
        if (device->output_bits > 32u)
            TRY(put(device, offset + 4u, (uint32_t)((uint64_t)desired[part] >> 32)));
    }
    word = mode == ADALINE_KEEP     ? ADALINE_ACTION_STORE
           : mode == ADALINE_FROZEN ? ADALINE_ACTION_RECOGNISE
                                    : ADALINE_ACTION_TRAIN;
    word <<= ADALINE_COMMAND_ACTION_POSITION;
    if (mode == ADALINE_BLIND)
        word |= ADALINE_COMMAND_BLIND_MASK;
    else if (mode != ADALINE_BY_VERDICT)
        word |= ADALINE_COMMAND_LABEL_MASK;
    return put(device, ADALINE_COMMAND, word);
}

adaline_error adaline_filter(const adaline *device, const int32_t *samples, int64_t desired,
                             adaline_mode mode, adaline_result *result, int64_t *residue)
{
    if (HAS(device, COMPLEX))
        return ADALINE_ERROR_ARGUMENT;
    TRY(send_samples(device, samples, &desired, 1u, mode));
    if (residue)
        TRY(adaline_latest_error(device, residue));
    return result ? adaline_latest(device, result) : ADALINE_OK;
}

adaline_error adaline_filter_complex(const adaline *device, const int32_t *samples,
                                     const int64_t desired[2], adaline_mode mode,
                                     adaline_result result[2], int64_t residue[2])
{
    NEED(device, COMPLEX);
    TRY(send_samples(device, samples, desired, 2u, mode));
    return adaline_latest_complex(device, result, residue);
}

adaline_error adaline_latest_complex(const adaline *device, adaline_result result[2],
                                     int64_t residue[2])
{
    NEED(device, COMPLEX);
    if (residue) {
        TRY(adaline_latest_error(device, &residue[0]));
        TRY(get_signed(device, ADALINE_ERROR_Q, &residue[1]));
    }
    if (!result)
        return ADALINE_OK;
    TRY(adaline_latest(device, &result[0]));
    TRY(get_signed(device, ADALINE_SUM_Q, &result[1].sum));
    TRY(get_signed(device, ADALINE_DELTA_Q, &result[1].delta));
    return get_verdict(device, ADALINE_VERDICT_Q, &result[1].verdict);
}

adaline_error adaline_set_step(const adaline *device, uint32_t shift, uint64_t dead_zone)
{
    NEED(device, SHIFT);
    NEED(device, DEAD_ZONE);
    if (HAS(device, TARGET) || shift > ADALINE_MAX_SHIFT || !fits(dead_zone, device->level_bits))
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    TRY(put(device, ADALINE_SHIFT, shift));
    return put_wide(device, ADALINE_DEAD_ZONE, dead_zone, device->level_bits);
}

adaline_error adaline_set_flow(const adaline *device, bool hold, bool freeze)
{
    uint32_t word = 0;
    NEED(device, STREAMS);
    if (hold)
        word |= ADALINE_FLOW_HOLD_MASK;
    if (freeze)
        word |= ADALINE_FLOW_FREEZE_MASK;
    return put(device, ADALINE_FLOW, word);
}

adaline_error adaline_latest_error(const adaline *device, int64_t *residue)
{
    NEED(device, DESIRED);
    return get_signed(device, ADALINE_ERROR, residue);
}

adaline_error adaline_select(const adaline *device, uint32_t element)
{
    if (device->elements == 1u || element >= device->elements)
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    return put(device, ADALINE_ELEMENT, element);
}

adaline_error adaline_select_entry(const adaline *device, uint32_t entry)
{
    if (!HAS(device, ENTRIES) || entry >= device->entries)
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    return put(device, ADALINE_ENTRY, entry);
}

adaline_error adaline_winner(const adaline *device, uint32_t *winner, bool *tie)
{
    uint32_t word;
    NEED(device, CLASSES);
    TRY(get(device, ADALINE_WINNER, &word));
    *winner = FIELD(word, WINNER_WINNER);
    *tie = FIELD(word, WINNER_TIE) != 0;
    return ADALINE_OK;
}

adaline_error adaline_read_weight(const adaline *device, uint32_t index, int64_t *weight)
{
    uint32_t count;
    TRY(count_weights(device, &count));
    if (index >= count)
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    TRY(put(device, ADALINE_WEIGHT_INDEX, index));
    return get_signed(device, ADALINE_WEIGHT, weight);
}

adaline_error adaline_write_weight(const adaline *device, uint32_t index, int64_t weight)
{
    uint32_t count;
    TRY(count_weights(device, &count));
    if (index >= count || !fits_signed(weight, device->weight_bits))
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    TRY(put(device, ADALINE_WEIGHT_INDEX, index));
    return put_wide(device, ADALINE_WEIGHT, (uint64_t)weight, device->weight_bits);
}

adaline_error adaline_read_weights(const adaline *device, int64_t *weights)
{
    uint32_t index, count;
    TRY(count_weights(device, &count));
    for (index = 0; index < count; index++)
        TRY(adaline_read_weight(device, index, &weights[index]));
    return ADALINE_OK;
}

adaline_error adaline_write_weights(const adaline *device, const int64_t *weights)
{
    uint32_t index, count;
    TRY(count_weights(device, &count));
    for (index = 0; index < count; index++)
        if (!fits_signed(weights[index], device->weight_bits))
            return ADALINE_ERROR_ARGUMENT;
    for (index = 0; index < count; index++)
        TRY(adaline_write_weight(device, index, weights[index]));
    return ADALINE_OK;
}

adaline_error adaline_store(const adaline *device, const uint32_t *pattern, int label)
{
    uint32_t stored;
    TRY(adaline_stored(device, &stored));
    if (stored >= device->capacity)
        return ADALINE_ERROR_FULL;
    return present(device, ADALINE_ACTION_STORE, pattern, label, 0);
}

adaline_error adaline_stored(const adaline *device, uint32_t *patterns)
{
    NEED(device, MEMORY);
    return get(device, ADALINE_STORED, patterns);
}

adaline_error adaline_forget(const adaline *device)
{
    NEED(device, MEMORY);
    TRY(idle(device));
    return command(device, ADALINE_ACTION_FORGET);
}

adaline_error adaline_start(const adaline *device, uint32_t epochs)
{
    uint32_t stored;
    if (!epochs)
        return ADALINE_ERROR_ARGUMENT;
    TRY(idle(device));
    TRY(adaline_stored(device, &stored));
    if (!stored)
        return ADALINE_ERROR_EMPTY;
    TRY(put(device, ADALINE_EPOCH_LIMIT, epochs));
    return command(device, ADALINE_ACTION_RUN);
}

adaline_error adaline_stop(const adaline *device)
{
    NEED(device, MEMORY);
    return command(device, ADALINE_ACTION_STOP);
}

adaline_error adaline_status(const adaline *device, adaline_state *state)
{
    uint32_t word;
    TRY(get(device, ADALINE_STATUS, &word));
    state->busy = FIELD(word, STATUS_BUSY) != 0;
    state->converged = FIELD(word, STATUS_CONVERGED) != 0;
    return ADALINE_OK;
}

adaline_error adaline_wait(const adaline *device, uint32_t polls, adaline_state *state)
{
    adaline_state unwanted;
    if (!state)
        state = &unwanted;
    for (; polls; polls--) {
        TRY(adaline_status(device, state));
        if (!state->busy)
            return ADALINE_OK;
    }
    return ADALINE_ERROR_TIMEOUT;
}

adaline_error adaline_enable_interrupt(const adaline *device, bool enable)
{
    NEED(device, MEMORY);
    return put(device, ADALINE_INTERRUPT_ENABLE, enable);
}

adaline_error adaline_acknowledge(const adaline *device, bool *pending)
{
    uint32_t word;
    NEED(device, MEMORY);
    TRY(get(device, ADALINE_INTERRUPT_PENDING, &word));
    if (pending)
        *pending = word != 0;
    /* Writing back what was read loses no run that ends in between. */
    return put(device, ADALINE_INTERRUPT_PENDING, word);
}

adaline_error adaline_read_counters(const adaline *device, adaline_counters *counters)
{
    TRY(get(device, ADALINE_PATTERNS, &counters->patterns));
    TRY(get(device, ADALINE_UPDATES, &counters->updates));
    TRY(get(device, ADALINE_UNIDENTIFIED, &counters->unidentified));
    counters->epochs = counters->cycles = 0;
    if (HAS(device, MEMORY))
        TRY(get(device, ADALINE_EPOCHS, &counters->epochs));
    if (!HAS(device, STREAMS))
        TRY(get(device, ADALINE_CYCLES, &counters->cycles));
    return get(device, ADALINE_CHECKSUM, &counters->checksum);
}

adaline_error adaline_clear_counters(const adaline *device)
{
    TRY(idle(device));
    return command(device, ADALINE_ACTION_CLEAR);
}
