/* The atlas on its threads, with the CPU back end. */
#include "support/testing.h"

/* Waits whenever the atlas pushes back. The image is named by its side. */
static ag_sprite add_square(host *h, uint32_t side)
{
    ag_sprite sprite = {0};
    assert_ok(
        host_lend(h, (host_square){side, side, .timeout_ns = AG_FOREVER}, &sprite, &h->serial));
    return sprite;
}

static void share_threads(uint32_t flags)
{
    ag_threads *threads;
    ag_threads_desc desc = {.struct_size = sizeof desc, .flags = flags};
    assert_ok(ag_threads_create(&desc, &threads));
    host *hosts[2];
    for (size_t i = 0; i < 2; i++) {
        hosts[i] = host_create((host_options){.cpu = true, .threads = true});
        HOST_START(hosts[i], .format = i ? AG_FORMAT_RGBA8 : AG_FORMAT_R8, .page_width = 64,
                   .threads = threads);
    }
    for (uint32_t side = 1; side < 20; side++) {
        host *h = hosts[side % 2];
        ag_sprite added = add_square(h, side);
        assert_ok(host_wait(h, h->serial));
        assert_true(host_draws(h, NULL, added, side));
    }
    host_destroy(hosts[0]);
    assert_status(ag_threads_destroy(threads), AG_BUSY);
    host_destroy(hosts[1]);
    assert_ok(ag_threads_destroy(threads));
}

TEST(atlases_share_threads_of_every_kind)
{
    share_threads(0);
    share_threads(AG_THREADS_NO_WORKERS);
    share_threads(AG_THREADS_SPIN);
}

HOST_TEST(flush_publishes_what_workers_have_begun, .cpu = true, .threads = true)
{
    HOST_START(h, .page_width = 64, .max_queued_changes = 2);
    for (uint32_t frame = 0; frame < 200; frame++) {
        uint32_t side = 1 + frame % 7;
        ag_sprite added[] = {add_square(h, side), add_square(h, side), add_square(h, side)};
        assert_ok(host_flush(h));
        for (size_t at = 0; at < COUNT_OF(added); at++)
            assert_true(host_draws(h, NULL, added[at], side));
    }
}

static void replace_the_only_sprite_that_fits(host *h, uint32_t flags)
{
    HOST_START(h, .flags = flags, .page_width = 64, .max_pages = 1);
    for (int round = 0; round < 20; round++) {
        ag_sprite added = add_square(h, 62);
        assert_ok(ag_atlas_wait(h->atlas, h->serial, AG_FOREVER));
        host_remove(h, added);
    }
}

HOST_TEST(an_add_at_the_cap_outwaits_a_grace_period, .cpu = true, .threads = true)
{
    replace_the_only_sprite_that_fits(h, 0);
}

HOST_TEST(an_add_at_the_cap_outwaits_the_poison_too, .cpu = true, .threads = true)
{
    replace_the_only_sprite_that_fits(h, AG_ATLAS_POISON);
}

HOST_TEST(a_waiting_add_notices_a_release, .cpu = true, .threads = true)
{
    HOST_START(h, .page_width = 64, .max_pages = 1);
    ag_sprite first = host_show(h, 62, 62);
    const ag_snapshot *frame = ag_snapshot_acquire(h->mapping);
    host_remove(h, first);
    host_add(h, 62, 62, AG_SPRITE_WAIT_FOR_ROOM);
    assert_ok(ag_atlas_reclaim(h->atlas));
    assert_status(host_flush(h), AG_PENDING);

    ag_snapshot_release(frame);
    assert_ok(ag_atlas_wait(h->atlas, h->serial, AG_FOREVER));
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

HOST_TEST(flush_leaves_moves_to_the_workers, .threads = true)
{
    lazy_backend lazy = {.flusher = pthread_self()};
    ag_backend backend = {.struct_size = sizeof backend,
                          .flags = AG_BACKEND_CONCURRENT,
                          .user = &lazy,
                          .drain = drain_on_flusher_only};
    HOST_START(h, .backend = &backend, .page_width = 64);
    lazy.atlas = h->atlas;
    ag_sprite quarters[5];
    for (size_t at = 0; at < COUNT_OF(quarters); at++)
        quarters[at] = host_show(h, 30, 30);
    assert_ok(ag_atlas_remove(h->atlas, quarters[0], NULL));
    assert_ok(host_flush(h));
    assert_ok(ag_atlas_reclaim(h->atlas));
    assert_ok(ag_atlas_compact(h->atlas, &h->serial));
    /* Another thread plans the move, which then reserves its destination. */
    for (uint64_t waited_ns = 0; !host_stats(h).reserved_area; waited_ns += 1000000) {
        assert_true(waited_ns < HANG_NS);
        assert_status(ag_atlas_wait(h->atlas, h->serial, 1000000), AG_PENDING);
    }
    assert_ok(host_flush(h));

    host_show(h, 62, 62);
    assert_int_equal(lazy.uploads, 6);
    assert_int_equal(lazy.copies, 0);
    drain_on_flusher_only(&lazy);
    assert_int_equal(lazy.copies, 1);
    host_stop(h);
}

typedef struct observer_calls {
    ag_atlas *atlas;
    ag_status flushed, waited, removed;
} observer_calls;

static void call_from_observer(void *user, const ag_event *event)
{
    observer_calls *result = user;
    if (event->kind != AG_EVENT_PLACED)
        return;
    result->flushed = ag_atlas_flush(result->atlas, NULL, NULL);
    result->waited = ag_atlas_wait(result->atlas, event->serial, AG_FOREVER);
    result->removed = ag_atlas_remove(result->atlas, event->sprite, NULL);
}

HOST_TEST(an_observer_may_make_changes_but_not_wait, .cpu = true, .threads = true)
{
    observer_calls result = {.removed = AG_PENDING};
    HOST_START(h, .page_width = 64, .user = &result, .observe = call_from_observer);
    result.atlas = h->atlas;
    add_square(h, 4);
    assert_ok(host_wait(h, h->serial));
    assert_status(result.flushed, AG_WOULD_DEADLOCK);
    assert_status(result.waited, AG_WOULD_DEADLOCK);
    assert_ok(result.removed);
    host_stop(h);
}
