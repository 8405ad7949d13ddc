#include "atlas_walk.h"

enum { STEPS = 600, SHORT_STEPS = 100 };

static void walk_well_fed(uint64_t seed, void *met)
{
    walk_atlas(seed, STEPS, (famine){0}, met);
}

TEST(atlas_agrees_with_its_model_after_every_call)
{
    tally met = {0};
    if (!run_seeds(100, walk_well_fed, &met))
        return;
    require_all_met(&met, ONLY(AG_TOO_LARGE) | ONLY(AG_FULL) | ONLY(AG_FRAGMENTED) |
                              ONLY(AG_SPACE_HELD) | ONLY(AG_BUSY) | ONLY(AG_STALE_HANDLE) |
                              ONLY(AG_COPY_FAILED) | ONLY(AG_QUEUE_FULL) | ONLY(AG_BACKLOG) |
                              ONLY(AG_SUPERSEDED) | ONLY(AG_DEVICE_LOST) | ONLY(AG_DUPLICATE));
    for (unsigned kind = AG_EVENT_PAGE_OPENED; kind <= AG_EVENT_DEVICE_LOST; kind++)
        REQUIRE(met.events[kind] > 0);
    REQUIRE(met.scratch_copies > 0);
}

static void walk_hungry(uint64_t seed, void *met)
{
    walk_atlas(seed, STEPS, (famine){.percent = 15}, met);
}

TEST(atlas_agrees_with_its_model_while_memory_comes_and_goes)
{
    tally met = {0};
    if (run_seeds(50, walk_hungry, &met))
        require_all_met(&met, ONLY(AG_OUT_OF_MEMORY));
}

static void walk_failing_each(uint64_t seed, void *met)
{
    fail_each_allocation(walk_atlas, seed, SHORT_STEPS, false, met);
    fail_each_allocation(walk_atlas, seed, SHORT_STEPS, true, met);
}

TEST(atlas_is_intact_whichever_allocation_fails)
{
    tally met = {0};
    if (run_seeds(3, walk_failing_each, &met))
        for (unsigned call = 0; call <= ATLAS_OWNER; call++)
            REQUIRE(met.starved[call] > 0);
}
