/* The host's main loop: it ticks, drains a GPU, steps an atlas without threads, and recovers. */
#include "atlas/app.h"

enum {
    FRAME_US = 2000,
    FIRST_IDLE_PERIOD = 30,
    FRAMES_PER_IDLE_PERIOD = 100,
    FIRST_LOSS = 60,
    FRAMES_PER_LOSS = 300
};

static void do_the_hosts_part(atlas_app *app)
{
    if (has_flag(app, AG_ATLAS_NO_THREADS))
        REQUIRE_OK(ag_atlas_step(app->host->atlas));
    if (app->setup->backend == MOCK_GPU)
        gpu_drain(app);
}

static void tick(atlas_app *app)
{
    atomic_fetch_add(&app->ticks_begun, 1);
    ag_atlas_tick(app->host->atlas);
    atomic_fetch_add(&app->ticks_ended, 1);
}

static void run_frame(atlas_app *app)
{
    do_the_hosts_part(app);
    if (one_in(4))
        flush_changes(app);
    if (one_in(4))
        host_validate(app->host);
    if (one_in(64))
        features_call(&app->features, app->host->atlas, thread_random());
    if (has_flag(app, AG_ATLAS_NO_THREADS))
        REQUIRE_OK(ag_atlas_reclaim(app->host->atlas));
    tick(app);
    sleep_up_to(FRAME_US);
}

/* An idle host: ticks only for late uploads, and work only when the wake hook asks for it. */
static void stay_idle(atlas_app *app)
{
    POKE(app->idle_producers, 0);
    atomic_fetch_add(&app->idle_period, 1);
    while (PEEK(app->idle_producers) < PRODUCERS && !PEEK(app->producers_stopping)) {
        if (atomic_exchange(&app->woken, false))
            do_the_hosts_part(app);
        if (host_stats(app->host).waiting_for & AG_WAITING_FOR_TICK)
            tick(app);
        sleep_up_to(500);
    }
    atomic_fetch_add(&app->idle_period, 1);
    TALLY(&app->base, IDLE_PERIODS, 1);
}

static void lose_and_recover(atlas_app *app)
{
    gpu_set_lost(app, true);
    while (!atomic_exchange(&app->device_lost, false)) {
        /* With the producers gone, there may be no batch left to fail. */
        if (PEEK(app->producers_stopping))
            ag_atlas_report_device_lost(app->host->atlas);
        run_frame(app);
    }
    subject_set_recovering(&app->base, true);
    while (!subject_is_unused(&app->base) ||
           REQUIRE_ONE_OF(ag_atlas_recover(app->host->atlas, app->host->desc.backend),
                          ONLY(AG_OK) | ONLY(AG_BUSY) | ONLY(AG_OUT_OF_MEMORY)) != AG_OK)
        sleep_up_to(FRAME_US);
    gpu_set_lost(app, false);
    subject_set_recovering(&app->base, false);
    TALLY(&app->base, LOSSES, 1);
}

void *run_frames(void *argument)
{
    atlas_app *app = argument;
    for (uint64_t frame = 1; !PEEK(app->frames_stopping); frame++) {
        run_frame(app);
        if (frame % FRAMES_PER_IDLE_PERIOD == FIRST_IDLE_PERIOD)
            stay_idle(app);
        if (app->base.can_lose_device && !PEEK(app->producers_stopping) &&
            frame % FRAMES_PER_LOSS == FIRST_LOSS)
            lose_and_recover(app);
    }
    return NULL;
}
