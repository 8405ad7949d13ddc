/* The atlas on its threads, with the CPU back end. */
#include "groups.h"
#include "stage.h"

#include <pthread.h>

typedef struct cpu_atlas {
    ag_cpu *cpu;
    ag_atlas *atlas;
} cpu_atlas;

static cpu_atlas open_atlas(ag_atlas_desc desc)
{
    cpu_atlas made;
    assert_ok(ag_cpu_create(NULL, &made.cpu));
    desc.struct_size = sizeof desc;
    desc.page_width = 64;
    desc.backend = ag_cpu_backend(made.cpu);
    assert_ok(ag_atlas_create(&desc, &made.atlas));
    return made;
}

static void close_atlas(cpu_atlas done)
{
    assert_ok(ag_atlas_destroy(done.atlas));
    assert_ok(ag_cpu_destroy(done.cpu));
}

/* Waits whenever the atlas pushes back. */
static change add_square(ag_atlas *atlas, ag_format format, uint32_t side)
{
    change made = {.image = image_name(side, 0)};
    ag_sprite_desc *desc = image_create(format, 1, side, side, made.image);
    desc->timeout_ns = AG_FOREVER;
    assert_ok(ag_atlas_add(atlas, desc, &made.sprite, &made.serial));
    image_free(desc);
    return made;
}

static void assert_drawn_right(cpu_atlas pair, ag_format format, ag_sprite sprite)
{
    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(pair.atlas));
    ag_location location;
    assert_ok(ag_snapshot_lookup(frame, sprite, &location));
    page_view page = page_view_of_cpu(pair.cpu, format, location.page_index);
    assert_int_equal(image_count_wrong(&page, &location), 0);
    ag_snapshot_release(frame);
}

static void share_threads(uint32_t flags)
{
    ag_threads *threads;
    ag_threads_desc desc = {.struct_size = sizeof desc, .flags = flags};
    assert_ok(ag_threads_create(&desc, &threads));
    const ag_format formats[] = {AG_FORMAT_R8, AG_FORMAT_RGBA8};
    cpu_atlas pairs[2];
    for (size_t at = 0; at < 2; at++)
        pairs[at] = open_atlas((ag_atlas_desc){.format = formats[at], .threads = threads});
    for (uint32_t side = 1; side < 20; side++) {
        change added = add_square(pairs[side % 2].atlas, formats[side % 2], side);
        assert_ok(ag_atlas_wait(pairs[side % 2].atlas, added.serial, AG_FOREVER));
        assert_drawn_right(pairs[side % 2], formats[side % 2], added.sprite);
    }
    close_atlas(pairs[0]);
    assert_status(ag_threads_destroy(threads), AG_BUSY);
    close_atlas(pairs[1]);
    assert_ok(ag_threads_destroy(threads));
}

static void atlases_share_threads_of_every_kind(void **state)
{
    (void)state;
    share_threads(0);
    share_threads(AG_THREADS_NO_WORKERS);
    share_threads(AG_THREADS_SPIN);
}

static void flush_publishes_what_workers_have_begun(void **state)
{
    (void)state;
    cpu_atlas pair = open_atlas((ag_atlas_desc){.max_queued_changes = 2});
    for (uint32_t frame = 0; frame < 200; frame++) {
        change added[3];
        for (size_t at = 0; at < COUNT_OF(added); at++)
            added[at] = add_square(pair.atlas, AG_FORMAT_RGBA8, 1 + frame % 7);
        assert_ok(ag_atlas_flush(pair.atlas, NULL, NULL));
        for (size_t at = 0; at < COUNT_OF(added); at++)
            assert_drawn_right(pair, AG_FORMAT_RGBA8, added[at].sprite);
    }
    close_atlas(pair);
}

static void an_add_at_the_cap_outwaits_a_grace_period(void **state)
{
    cpu_atlas pair =
        open_atlas((ag_atlas_desc){.flags = *state ? AG_ATLAS_POISON : 0, .max_pages = 1});
    for (int round = 0; round < 20; round++) {
        change added = add_square(pair.atlas, AG_FORMAT_RGBA8, 62);
        assert_ok(ag_atlas_wait(pair.atlas, added.serial, AG_FOREVER));
        assert_ok(ag_atlas_remove(pair.atlas, added.sprite, NULL));
    }
    close_atlas(pair);
}

static void a_waiting_add_notices_a_release(void **state)
{
    (void)state;
    cpu_atlas pair = open_atlas((ag_atlas_desc){.max_pages = 1});
    change first = add_square(pair.atlas, AG_FORMAT_RGBA8, 62), second;
    assert_ok(ag_atlas_flush(pair.atlas, NULL, NULL));
    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(pair.atlas));
    assert_ok(ag_atlas_remove(pair.atlas, first.sprite, NULL));
    ag_sprite_desc *desc = image_create(AG_FORMAT_RGBA8, 1, 62, 62, 1);
    desc->flags = AG_SPRITE_WAIT_FOR_ROOM;
    assert_ok(ag_atlas_add(pair.atlas, desc, &second.sprite, &second.serial));
    image_free(desc);
    assert_ok(ag_atlas_reclaim(pair.atlas));
    assert_status(ag_atlas_flush(pair.atlas, NULL, NULL), AG_PENDING);

    ag_snapshot_release(frame);
    assert_ok(ag_atlas_wait(pair.atlas, second.serial, AG_FOREVER));
    close_atlas(pair);
}

/* A concurrent back end without pixels, whose workers can be kept from it. */
typedef struct lazy_backend {
    ag_atlas *atlas;
    pthread_t flusher;
    size_t copies, uploads;
} lazy_backend;

static void drain_on_flusher_only(void *user)
{
    lazy_backend *lazy = user;
    ag_batch batch;
    while (pthread_equal(pthread_self(), lazy->flusher) &&
           ag_atlas_take_batch(lazy->atlas, &batch)) {
        lazy->copies += batch.ops[0].kind == AG_OP_COPY;
        lazy->uploads += batch.ops[0].kind == AG_OP_UPLOAD;
        ag_atlas_report(lazy->atlas, batch.id, AG_REPORT_FINISHED);
    }
}

static ag_sprite show_square(ag_atlas *atlas, uint32_t side)
{
    change added = add_square(atlas, AG_FORMAT_RGBA8, side);
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    return added.sprite;
}

static void flush_leaves_moves_to_the_workers(void **state)
{
    (void)state;
    lazy_backend lazy = {.flusher = pthread_self()};
    ag_backend backend = {.struct_size = sizeof backend,
                          .flags = AG_BACKEND_CONCURRENT,
                          .user = &lazy,
                          .drain = drain_on_flusher_only};
    ag_atlas_desc desc = {.struct_size = sizeof desc, .backend = &backend, .page_width = 64};
    assert_ok(ag_atlas_create(&desc, &lazy.atlas));
    ag_sprite quarters[5];
    for (size_t at = 0; at < COUNT_OF(quarters); at++)
        quarters[at] = show_square(lazy.atlas, 30);
    assert_ok(ag_atlas_remove(lazy.atlas, quarters[0], NULL));
    assert_ok(ag_atlas_flush(lazy.atlas, NULL, NULL));
    assert_ok(ag_atlas_reclaim(lazy.atlas));
    assert_ok(ag_atlas_compact(lazy.atlas, NULL));
    assert_ok(ag_atlas_flush(lazy.atlas, NULL, NULL));

    show_square(lazy.atlas, 62);
    assert_int_equal(lazy.uploads, 6);
    assert_int_equal(lazy.copies, 0);
    drain_on_flusher_only(&lazy);
    assert_int_equal(lazy.copies, 1);
    assert_ok(ag_atlas_destroy(lazy.atlas));
}

typedef struct meddler {
    ag_atlas *atlas;
    ag_status flushed, waited, removed;
} meddler;

static void meddle(void *user, const ag_event *event)
{
    meddler *result = user;
    if (event->kind != AG_EVENT_PLACED)
        return;
    result->flushed = ag_atlas_flush(result->atlas, NULL, NULL);
    result->waited = ag_atlas_wait(result->atlas, event->serial, AG_FOREVER);
    result->removed = ag_atlas_remove(result->atlas, event->sprite, NULL);
}

static void an_observer_may_make_changes_but_not_wait(void **state)
{
    (void)state;
    meddler result = {.removed = AG_PENDING};
    cpu_atlas pair = open_atlas((ag_atlas_desc){.user = &result, .observe = meddle});
    result.atlas = pair.atlas;
    change added = add_square(pair.atlas, AG_FORMAT_RGBA8, 4);
    assert_ok(ag_atlas_wait(pair.atlas, added.serial, AG_FOREVER));
    assert_status(result.flushed, AG_WOULD_DEADLOCK);
    assert_status(result.waited, AG_WOULD_DEADLOCK);
    assert_ok(result.removed);
    close_atlas(pair);
}

int run_threads(void)
{
    const struct CMUnitTest threads[] = {
        cmocka_unit_test(atlases_share_threads_of_every_kind),
        cmocka_unit_test(flush_publishes_what_workers_have_begun),
        cmocka_unit_test(an_add_at_the_cap_outwaits_a_grace_period),
        cmocka_unit_test_prestate(an_add_at_the_cap_outwaits_a_grace_period, "and the poison"),
        cmocka_unit_test(a_waiting_add_notices_a_release),
        cmocka_unit_test(flush_leaves_moves_to_the_workers),
        cmocka_unit_test(an_observer_may_make_changes_but_not_wait),
    };
    return cmocka_run_group_tests(threads, NULL, NULL);
}
