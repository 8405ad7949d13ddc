#include "atlas/atlas_subject.h"

#include "atlas/app.h"

#define EVERY_ATLAS                                                                                \
    (TALLY_BIT(TEXELS) | TALLY_BIT(SECTIONS) | TALLY_BIT(HOLDS) | TALLY_BIT(MOVED) |               \
     TALLY_BIT(REMOVED) | TALLY_BIT(EVICTED) | TALLY_BIT(GROUPS) | TALLY_BIT(KEYS_FOUND) |         \
     TALLY_BIT(PINS) | TALLY_BIT(PATCHES) | TALLY_BIT(FLUSHES) | TALLY_BIT(COMPACTIONS) |          \
     TALLY_BIT(IDLE_PERIODS) | TALLY_BIT(PAGES_CLOSED))
#define FAULTS (TALLY_BIT(FAILED) | TALLY_BIT(CANCELLED) | TALLY_BIT(STALLED) | TALLY_BIT(REPEATED))

static const atlas_setup setups[] = {
    {"cpu", REAL_CPU, AG_COPY_WITHIN_PAGE, 0, true, 2, 112, 80, 8,
     TALLY_BIT(ROTATED) | TALLY_BIT(SHORT_LIVED_ATLASES)},
    {"workers", FAULTY_WORKERS, AG_COPY_WITHIN_PAGE, AG_ATLAS_FITTED_PAGES, true, 1, 80, 64, 10,
     FAULTS | TALLY_BIT(ROTATED)},
    {"growing", FAULTY_WORKERS, AG_COPY_WITHIN_PAGE, AG_ATLAS_ONE_GROWING_PAGE, false, 1, 256, 256,
     0, FAULTS},
    {"gpu", MOCK_GPU, AG_COPY_THROUGH_SCRATCH, 0, true, 3, 128, 128, 8, FAULTS | TALLY_BIT(LOSSES)},
    {"threadless", MOCK_GPU, AG_COPY_BETWEEN_PAGES, AG_ATLAS_NO_THREADS | AG_ATLAS_NO_GUTTER, false,
     1, 64, 64, 8, FAULTS},
};

const char *atlas_subject_name(size_t number)
{
    return number < COUNT_OF(setups) ? setups[number].name : NULL;
}

static const atlas_setup *setup_named(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(setups); at++)
        if (strcmp(setups[at].name, name) == 0)
            return &setups[at];
    return NULL;
}

bool atlas_subject_exists(const char *name)
{
    return setup_named(name);
}

static page_view find_page(subject *target, const ag_location *location)
{
    const host *h = ((atlas_app *)target)->host;
    if (h->mock)
        return mock_page_unlocked(h->mock, location->page_index, location->page_id);
    page_view page = host_page(h, location);
    page.width = h->desc.page_width;
    page.height = h->desc.page_height;
    return page;
}

/* A growing page moves every sprite in one ticket, so half of one would show two pages. */
static void inspect(subject *target, const ag_snapshot *snapshot)
{
    ag_page first;
    if (has_flag((atlas_app *)target, AG_ATLAS_ONE_GROWING_PAGE))
        REQUIRE_THAT(ag_snapshot_pages(snapshot, &first, 1) <= 1, "%s: a snapshot shows two pages",
                     target->name);
}

static void remove_lost_sprites(atlas_app *app)
{
    ag_sprite lost[64];
    size_t count = ag_atlas_list_lost(app->host->atlas, lost, COUNT_OF(lost));
    for (size_t at = 0; at < count && at < COUNT_OF(lost); at++)
        remove_sprite(app, lost[at]);
}

static bool is_at_rest(atlas_app *app)
{
    ag_atlas_stats stats = host_stats(app->host);
    return !stats.sprites && !stats.queued_changes && !stats.queued_bytes && !stats.retired_bytes &&
           !stats.waiting_for && stats.free_area == stats.total_area &&
           !ag_atlas_list_lost(app->host->atlas, NULL, 0);
}

static void finish(subject *target)
{
    atlas_app *app = (atlas_app *)target;
    POKE(app->producers_stopping, true);
    for (size_t at = 0; at < PRODUCERS; at++)
        pthread_join(app->producers[at], NULL);
    /* A sprite that a producer removed, and that is still there, keeps this from ending. */
    do {
        remove_keyed_sprites(app, 1);
        remove_lost_sprites(app);
        sleep_up_to(2000);
    } while (!is_at_rest(app));
    POKE(app->frames_stopping, true);
    pthread_join(app->frame_thread, NULL);
    if (app->setup->backend == MOCK_GPU) {
        queue_close(&app->gpu.commands);
        pthread_join(app->gpu.thread, NULL);
    }
    host_validate(app->host);
    host_destroy(app->host);
    check_and_free_event_log(app);
}

static void wake(void *user)
{
    POKE(((atlas_app *)user)->woken, true);
}

static void start_host(atlas_app *app, ag_threads *threads, const ag_allocator *allocator)
{
    const atlas_setup *setup = app->setup;
    ag_atlas_desc desc = {.levels = setup->levels,
                          .page_width = setup->page_width,
                          .page_height = setup->page_height,
                          .max_pages = setup->max_pages,
                          .threads = has_flag(app, AG_ATLAS_NO_THREADS) ? NULL : threads,
                          .allocator = allocator,
                          .user = app,
                          .observe = observe,
                          .wake = wake};
    app->features = features_all();
    /* These would take the place of what a subject is for. Short-lived atlases have them. */
    app->features.shares[feature_index("growing page")] = 0;
    app->features.shares[feature_index("fitted pages")] = 0;
    app->features.shares[feature_index("no compaction")] = 0;
    if (setup->every_feature)
        features_configure(&app->features, &desc, thread_random());
    /* Whatever the features chose, a run needs these to provoke all that it should. */
    desc.flags |= setup->flags;
    desc.min_side = has_flag(app, AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_FITTED_PAGES) ? 32 : 0;
    desc.own_page_width = has_flag(app, AG_ATLAS_FITTED_PAGES) ? 2 * desc.page_width : 0;
    desc.headroom_percent = 70;
    desc.max_queued_changes = 32;
    desc.move_budget = desc.max_queued_bytes = desc.max_retired_bytes = 0;

    mock_desc gpu = {.copy_mode = setup->copy_mode,
                     .batch_bytes = 2048, /* so that most tickets take several batches */
                     .own_drain = setup->backend == MOCK_GPU ? gpu_drain : faulty_workers_drain,
                     .user = app,
                     .in_order = setup->copy_mode == AG_COPY_THROUGH_SCRATCH,
                     .concurrent = setup->backend == FAULTY_WORKERS};
    app->gpu = (gpu_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .commands = EMPTY_QUEUE};
    app->host = host_create((host_options){gpu, .cpu = setup->backend == REAL_CPU,
                                           .threads = desc.threads, .own_pixels = true});
    host_start(app->host, desc);
}

subject *atlas_subject_start(const char *name, ag_threads *threads, const ag_allocator *allocator)
{
    static const subject_calls in_memory = {find_page, finish, inspect, NULL};
    static const subject_calls on_gpu = {find_page, finish, inspect, gpu_draw};
    atlas_app *app = must_allocate(1, sizeof *app);
    app->setup = setup_named(name);
    app->base.name = app->setup->name;
    app->base.calls = app->setup->backend == MOCK_GPU ? &on_gpu : &in_memory;
    app->base.expected = EVERY_ATLAS | app->setup->expected;
    app->base.can_lose_device = app->setup->expected & TALLY_BIT(LOSSES);
    start_host(app, threads, allocator);
    app->base.mapping = app->host->mapping;
    if (app->setup->backend == MOCK_GPU)
        app->gpu.thread = start_thread(run_gpu, app);
    app->frame_thread = start_thread(run_frames, app);
    for (size_t at = 0; at < PRODUCERS; at++)
        app->producers[at] = start_thread(produce, app);
    return &app->base;
}
