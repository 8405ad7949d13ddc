#include "gate_walk.h"

enum { STEPS = 500, SHORT_STEPS = 120 };

static void walk_well_fed(uint64_t seed, void *met)
{
    walk_gate(seed, STEPS, (famine){0}, met);
}

TEST(gate_agrees_with_its_model_after_every_call)
{
    tally met = {0};
    if (run_seeds(100, walk_well_fed, &met))
        require_all_met(&met, ONLY(AG_EMPTY_PLAN) | ONLY(AG_DUPLICATE) | ONLY(AG_BAD_RECT) |
                                  ONLY(AG_SIZE_CHANGED) | ONLY(AG_WRONG_SOURCE) | ONLY(AG_OVERLAP) |
                                  ONLY(AG_STALE_HANDLE) | ONLY(AG_STALE_TICKET) | ONLY(AG_BUSY) |
                                  ONLY(AG_INCOMPLETE) | ONLY(AG_COPY_FAILED));
}

static void walk_hungry(uint64_t seed, void *met)
{
    walk_gate(seed, STEPS, (famine){.percent = 20}, met);
}

TEST(gate_agrees_with_its_model_while_memory_comes_and_goes)
{
    tally met = {0};
    if (run_seeds(30, walk_hungry, &met))
        require_all_met(&met, ONLY(AG_OUT_OF_MEMORY));
}

static void walk_failing_each(uint64_t seed, void *met)
{
    fail_each_allocation(walk_gate, seed, SHORT_STEPS, false, met);
    fail_each_allocation(walk_gate, seed, SHORT_STEPS, true, met);
}

TEST(gate_is_intact_whichever_allocation_fails)
{
    tally met = {0};
    if (run_seeds(3, walk_failing_each, &met))
        for (unsigned call = 0; call < GATE_CALLS; call++)
            REQUIRE(met.starved[call] > 0);
}
