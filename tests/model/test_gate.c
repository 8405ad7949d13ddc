#include "gate_walk.h"

enum { STEPS = 500, SHORT_STEPS = 120 };

TEST(gate_agrees_with_its_model_after_every_call)
{
    walk_series series = {walk_gate, .steps = STEPS};
    if (run_walks(&series, 100))
        require_all_met(&series, ONLY(AG_EMPTY_PLAN) | ONLY(AG_DUPLICATE) | ONLY(AG_BAD_RECT) |
                                     ONLY(AG_SIZE_CHANGED) | ONLY(AG_WRONG_SOURCE) |
                                     ONLY(AG_OVERLAP) | ONLY(AG_STALE_HANDLE) |
                                     ONLY(AG_STALE_TICKET) | ONLY(AG_BUSY) | ONLY(AG_INCOMPLETE) |
                                     ONLY(AG_COPY_FAILED));
}

TEST(gate_agrees_with_its_model_while_memory_comes_and_goes)
{
    walk_series series = {walk_gate, .steps = STEPS, .shortage_percent = 20};
    if (run_walks(&series, 30))
        require_all_met(&series, ONLY(AG_OUT_OF_MEMORY));
}

TEST(gate_is_intact_whichever_allocation_fails)
{
    walk_series series = {walk_gate, .steps = SHORT_STEPS, .fail_each_allocation = true};
    if (run_walks(&series, 3))
        for (unsigned call = 0; call < GATE_CALLS; call++)
            REQUIRE(series.out_of_memory[call] > 0);
}
