#include "atlas_walk.h"

enum { STEPS = 600, SHORT_STEPS = 100 };

TEST(atlas_agrees_with_its_model_after_every_call)
{
    walk_series series = {walk_atlas, .steps = STEPS};
    if (!run_walks(&series, 100))
        return;
    require_all_met(&series, ONLY(AG_TOO_LARGE) | ONLY(AG_FULL) | ONLY(AG_FRAGMENTED) |
                                 ONLY(AG_SPACE_HELD) | ONLY(AG_BUSY) | ONLY(AG_STALE_HANDLE) |
                                 ONLY(AG_COPY_FAILED) | ONLY(AG_QUEUE_FULL) | ONLY(AG_BACKLOG) |
                                 ONLY(AG_SUPERSEDED) | ONLY(AG_DEVICE_LOST) | ONLY(AG_DUPLICATE));
    for (unsigned kind = AG_EVENT_PAGE_OPENED; kind <= AG_EVENT_DEVICE_LOST; kind++)
        REQUIRE(series.events[kind] > 0);
    REQUIRE(series.scratch_copies > 0);
}

TEST(atlas_agrees_with_its_model_while_memory_comes_and_goes)
{
    walk_series series = {walk_atlas, .steps = STEPS, .shortage_percent = 15};
    if (run_walks(&series, 50))
        require_all_met(&series, ONLY(AG_OUT_OF_MEMORY));
}

TEST(atlas_is_intact_whichever_allocation_fails)
{
    walk_series series = {walk_atlas, .steps = SHORT_STEPS, .fail_each_allocation = true};
    if (run_walks(&series, feature_count))
        for (unsigned call = 0; call <= ATLAS_OWNER; call++)
            REQUIRE(series.out_of_memory[call] > 0);
}
