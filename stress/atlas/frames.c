/* The host's main loop: it ticks, drains a GPU, steps an atlas without threads, and recovers. */
#include "atlas/host.h"

enum {
    FRAME_US = 2000,
    FIRST_LULL = 30,
    FRAMES_PER_LULL = 100,
    FIRST_LOSS = 60,
    FRAMES_PER_LOSS = 300
};

static void do_the_hosts_part(host *app)
{
    if (has_flag(app, AG_ATLAS_NO_THREADS))
        SUCCEED(ag_atlas_step(app->atlas));
    if (app->kind->backend == MOCK_GPU)
        gpu_drain(app);
}

static void check_stats(host *app)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    SUCCEED(ag_atlas_get_stats(app->atlas, &stats));
    REQUIRE(stats.free_area <= stats.total_area &&
                stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area ==
                    stats.total_area,
            "%s: the areas do not add up", app->base.name);
}

static void run_frame(host *app)
{
    do_the_hosts_part(app);
    if (one_in(4))
        flush_changes(app);
    if (one_in(16))
        check_stats(app);
    if (one_in(64))
        ag_atlas_set_move_budget(app->atlas, one_in(8) ? 0 : 1 + random_below(4096));
    if (has_flag(app, AG_ATLAS_NO_THREADS))
        SUCCEED(ag_atlas_reclaim(app->atlas));
    atomic_fetch_add(&app->ticks_begun, 1);
    ag_atlas_tick(app->atlas);
    atomic_fetch_add(&app->ticks_ended, 1);
    nap_up_to(FRAME_US);
}

/* An idle host: no ticks, and work only when the wake hook asks for it. */
static void hold_lull(host *app)
{
    POKE(app->rested_producers, 0);
    atomic_fetch_add(&app->lull, 1);
    while (PEEK(app->rested_producers) < PRODUCERS && !PEEK(app->producers_stopping)) {
        if (atomic_exchange(&app->woken, false))
            do_the_hosts_part(app);
        nap_up_to(500);
    }
    atomic_fetch_add(&app->lull, 1);
    TALLY(&app->base, LULLS, 1);
}

static void lose_and_recover(host *app)
{
    gpu_lose(app);
    while (!atomic_exchange(&app->device_lost, false)) {
        /* With the producers gone, there may be no batch left to fail. */
        if (PEEK(app->producers_stopping))
            ag_atlas_report_device_lost(app->atlas);
        run_frame(app);
    }
    subject_set_door(&app->base, true);
    while (!subject_is_empty(&app->base) ||
           ALLOW(ag_atlas_recover(app->atlas, &app->device.seam),
                 STATUS(OK) | STATUS(BUSY) | STATUS(OUT_OF_MEMORY)) != AG_OK)
        nap_up_to(FRAME_US);
    subject_set_door(&app->base, false);
    TALLY(&app->base, LOSSES, 1);
}

void *run_frames(void *argument)
{
    host *app = argument;
    for (uint64_t frame = 1; !PEEK(app->frames_stopping); frame++) {
        run_frame(app);
        if (frame % FRAMES_PER_LULL == FIRST_LULL)
            hold_lull(app);
        if (app->base.has_door && !PEEK(app->producers_stopping) &&
            frame % FRAMES_PER_LOSS == FIRST_LOSS)
            lose_and_recover(app);
    }
    return NULL;
}
