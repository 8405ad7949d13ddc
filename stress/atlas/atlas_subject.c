#include "atlas/atlas_subject.h"

#include "atlas/host.h"

#include <string.h>

#define EVERY_ATLAS                                                                                \
    (TALLY_BIT(TEXELS) | TALLY_BIT(SECTIONS) | TALLY_BIT(HOLDS) | TALLY_BIT(MOVED) |               \
     TALLY_BIT(REMOVED) | TALLY_BIT(EVICTED) | TALLY_BIT(GROUPS) | TALLY_BIT(KEYS_FOUND) |         \
     TALLY_BIT(PINS) | TALLY_BIT(FLUSHES) | TALLY_BIT(COMPACTIONS) | TALLY_BIT(LULLS) |            \
     TALLY_BIT(PAGES_CLOSED))
#define FAULTS (TALLY_BIT(FAILED) | TALLY_BIT(CANCELLED) | TALLY_BIT(STALLED) | TALLY_BIT(REPEATED))

static const recipe recipes[] = {
    {"cpu", REAL_CPU, AG_COPY_WITHIN_PAGE, AG_ATLAS_POISON, 2, 112, 80, 8,
     TALLY_BIT(ROTATED) | TALLY_BIT(BRIEF_ATLASES)},
    {"workers", FAULTY_WORKERS, AG_COPY_WITHIN_PAGE, AG_ATLAS_POISON, 1, 80, 64, 10,
     FAULTS | TALLY_BIT(ROTATED)},
    {"growing", FAULTY_WORKERS, AG_COPY_WITHIN_PAGE, AG_ATLAS_ONE_GROWING_PAGE, 1, 256, 256, 0,
     FAULTS},
    {"gpu", MOCK_GPU, AG_COPY_THROUGH_SCRATCH, AG_ATLAS_POISON, 3, 128, 128, 8,
     FAULTS | TALLY_BIT(LOSSES)},
    {"threadless", MOCK_GPU, AG_COPY_BETWEEN_PAGES, AG_ATLAS_NO_THREADS | AG_ATLAS_NO_GUTTER, 1, 64,
     64, 8, FAULTS},
};

const char *atlas_subject_name(size_t number)
{
    return number < COUNT_OF(recipes) ? recipes[number].name : NULL;
}

static const recipe *recipe_named(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(recipes); at++)
        if (strcmp(recipes[at].name, name) == 0)
            return &recipes[at];
    return NULL;
}

bool atlas_subject_exists(const char *name)
{
    return recipe_named(name);
}

static const page *find_page(subject *target, const ag_location *location, page *space)
{
    host *app = (host *)target;
    if (!app->cpu)
        return pages_find(&app->device.pages, location->page_index, location->page_id);
    *space = (page){.name = {location->page_id, location->page_index, app->kind->page_width,
                             app->kind->page_height},
                    .levels = app->kind->levels};
    for (uint32_t level = 0; level < space->levels; level++)
        space->texels[level] = (uint32_t *)ag_cpu_page_pixels(app->cpu, location->page_index, level,
                                                              &space->strides[level]);
    return space->texels[0] ? space : NULL;
}

/* A growing page moves every sprite in one ticket, so half of one would show two pages. */
static void inspect(subject *target, const ag_snapshot *snapshot)
{
    ag_page first;
    if (has_flag((host *)target, AG_ATLAS_ONE_GROWING_PAGE))
        REQUIRE(ag_snapshot_pages(snapshot, &first, 1) <= 1, "%s: a snapshot shows two pages",
                target->name);
}

static void remove_lost_sprites(host *app)
{
    ag_sprite lost[64];
    size_t count = ag_atlas_list_lost(app->atlas, lost, COUNT_OF(lost));
    for (size_t at = 0; at < count && at < COUNT_OF(lost); at++)
        remove_sprite(app, lost[at]);
}

static bool is_at_rest(host *app)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    SUCCEED(ag_atlas_get_stats(app->atlas, &stats));
    return !stats.sprites && !stats.queued_changes && !stats.queued_bytes && !stats.retired_bytes &&
           !stats.waiting_for && stats.free_area == stats.total_area &&
           !ag_atlas_list_lost(app->atlas, NULL, 0);
}

static void finish(subject *target)
{
    host *app = (host *)target;
    POKE(app->producers_stopping, true);
    for (size_t at = 0; at < PRODUCERS; at++)
        pthread_join(app->producers[at], NULL);
    /* A sprite that a producer removed, and that is still there, keeps this from ending. */
    do {
        remove_keyed_sprites(app, 1);
        remove_lost_sprites(app);
        nap_up_to(2000);
    } while (!is_at_rest(app));
    POKE(app->frames_stopping, true);
    pthread_join(app->frame_thread, NULL);
    if (app->kind->backend == MOCK_GPU) {
        queue_close(&app->device.commands);
        pthread_join(app->device.thread, NULL);
    }
    SUCCEED(ag_atlas_destroy(app->atlas));
    SUCCEED(ag_cpu_destroy(app->cpu));
    diary_check_and_release(app);
    REQUIRE(!PEEK(app->borrowed_images), "%s: pixels were not released exactly once", target->name);
}

static void wake(void *user)
{
    POKE(((host *)user)->woken, true);
}

static void create_atlas(host *app)
{
    const recipe *kind = app->kind;
    if (kind->backend == REAL_CPU)
        SUCCEED(ag_cpu_create(app->allocator, &app->cpu));
    else
        device_init(app, kind->backend == MOCK_GPU ? gpu_drain : faulty_workers_drain);
    ag_atlas_desc desc = {.struct_size = sizeof desc,
                          .flags = kind->flags,
                          .backend = app->cpu ? ag_cpu_backend(app->cpu) : &app->device.seam,
                          .levels = kind->levels,
                          .page_width = kind->page_width,
                          .page_height = kind->page_height,
                          .max_pages = kind->max_pages,
                          .min_side = has_flag(app, AG_ATLAS_ONE_GROWING_PAGE) ? 32 : 0,
                          .headroom_percent = 70,
                          .max_queued_changes = 32,
                          .threads = has_flag(app, AG_ATLAS_NO_THREADS) ? NULL : app->threads,
                          .allocator = app->allocator,
                          .user = app,
                          .observe = observe,
                          .wake = wake};
    ag_atlas *atlas;
    SUCCEED(ag_atlas_create(&desc, &atlas));
    if (app->cpu)
        app->atlas = atlas;
}

subject *atlas_subject_start(const char *name, ag_threads *threads, const ag_allocator *allocator)
{
    static const subject_calls in_memory = {find_page, finish, inspect, NULL};
    static const subject_calls on_gpu = {find_page, finish, inspect, gpu_draw};
    host *app = allocate(sizeof *app);
    app->kind = recipe_named(name);
    app->base.name = app->kind->name;
    app->base.calls = app->kind->backend == MOCK_GPU ? &on_gpu : &in_memory;
    app->base.expected = EVERY_ATLAS | app->kind->expected;
    app->base.has_door = app->kind->expected & TALLY_BIT(LOSSES);
    app->threads = threads;
    app->allocator = allocator;
    create_atlas(app);
    app->base.mapping = ag_atlas_mapping(app->atlas);
    if (app->kind->backend == MOCK_GPU)
        app->device.thread = start_thread(run_gpu, app);
    app->frame_thread = start_thread(run_frames, app);
    for (size_t at = 0; at < PRODUCERS; at++)
        app->producers[at] = start_thread(produce, app);
    return &app->base;
}
