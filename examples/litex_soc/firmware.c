/* Learns the AND of three inputs, and prints the epochs, the updates and the eight verdicts. */
#include "adaline_driver.h"

/* From LiteX. */
#include "csr.h"
#include "mem.h"
#include "soc.h"

static void print(uint32_t number)
{
    *(volatile uint32_t *)CSR_CONSOLE_NUMBER_ADDR = number;
}

/* PicoRV32's `waitirq` sleeps until an interrupt is pending, and tells which are. */
static uint32_t sleep(void)
{
    uint32_t pending;
    __asm__ volatile(".insn r 0x0b, 4, 4, %0, x0, x0" : "=r"(pending) : : "memory");
    return pending;
}

static bool learn(void)
{
    static const adaline_settings settings = {
        .rule = ADALINE_RULE_GATED, .shift = 2, .dead_zone = 4, .target = 16};
    adaline device;
    adaline_counters counters;
    adaline_result result;
    uint32_t pattern;
    bool ended;

    if (adaline_open_mapped(&device, LEARNER_BASE) || adaline_configure(&device, &settings))
        return false;
    for (pattern = 0; pattern < 8; pattern++)
        if (adaline_store(&device, &pattern, pattern == 7 ? 1 : -1))
            return false;
    if (adaline_enable_interrupt(&device, true) || adaline_start(&device, 100))
        return false;

    if (sleep() != 1u << LEARNER_INTERRUPT || adaline_acknowledge(&device, &ended) || !ended)
        return false;

    if (adaline_read_counters(&device, &counters))
        return false;
    print(counters.epochs);
    print(counters.updates);
    for (pattern = 0; pattern < 8; pattern++) {
        if (adaline_recognise(&device, &pattern, &result))
            return false;
        print(result.verdict > 0);
    }
    return true;
}

void run(void)
{
    *(volatile uint32_t *)CSR_CONSOLE_EXIT_ADDR = !learn();
}

__attribute__((naked, section(".text.start"))) void _start(void)
{
    __asm__("li sp, %0\n call run\n 1: j 1b" : : "i"(SRAM_BASE + SRAM_SIZE));
}
