/* One tour of an atlas's calls, repeated with each allocation, thread, page or batch failing. The
 * walks do the same for allocations without threads, and check far more after each call. */
#include "support/testing.h"
#include "thread_watch.h"

enum { SPRITES = 24, SIDE = 14, PAGE_SIDE = 48, POLL_NS = 100000, POLLS_WITHOUT_MEMORY = 20 };

typedef struct tour {
    host *host;
    status_set allowed_failures;
    size_t batches, failing_batch; /* counted from 1 */
    size_t pages_failed, failed_changes;
    ag_sprite sprites[SPRITES];
    uint64_t names[SPRITES], last_name; /* 0 where there is no sprite */
} tour;

static void serve_batches(tour *t)
{
    mock_take(t->host->mock, MOCK_HOLD);
    for (mock_batch batch; mock_unfinished(t->host->mock, &batch, 1);) {
        bool fails = ++t->batches == t->failing_batch;
        t->pages_failed += fails && batch.creates;
        mock_settle(t->host->mock, batch.id, fails ? MOCK_FAIL : MOCK_FINISH);
    }
}

/* Some changes cannot end without memory, so it comes back once one has waited for a while. */
static bool succeeds(tour *t, ag_status call, const ag_serial *serial)
{
    ag_status status = call == AG_OK ? AG_PENDING : call;
    for (uint64_t polls = 0; status == AG_PENDING; polls++) {
        REQUIRE(polls < HANG_NS / POLL_NS);
        if (polls >= POLLS_WITHOUT_MEMORY && t->host->allocator.failures)
            counting_allocator_stop_failing(&t->host->allocator);
        if (t->host->mock)
            serve_batches(t);
        status = ag_atlas_wait(t->host->atlas, *serial, POLL_NS);
    }
    REQUIRE_ONE_OF(status, ONLY(AG_OK) | t->allowed_failures);
    t->failed_changes += status != AG_OK;
    return status == AG_OK;
}

static void require_intact(tour *t)
{
    size_t shown = 0;
    for (size_t i = 0; i < SPRITES; i++) {
        REQUIRE(!t->names[i] || host_draws(t->host, NULL, t->sprites[i], t->names[i]));
        shown += t->names[i] != 0;
    }
    REQUIRE_EQUAL(host_stats(t->host).sprites, shown);
}

static void put(tour *t, size_t i)
{
    ag_sprite sprite = t->names[i] ? t->sprites[i] : (ag_sprite){0};
    host_square image = {.side = SIDE, .name = ++t->last_name, .keyed = !t->names[i]};
    ag_serial serial = 0;
    if (succeeds(t, host_lend(t->host, image, &sprite, &serial), &serial)) {
        t->sprites[i] = sprite;
        t->names[i] = image.name;
    } else {
        REQUIRE_STATUS(ag_atlas_find(t->host->atlas, &image.name, sizeof image.name, &sprite),
                       AG_NOT_FOUND);
    }
}

static void thin_out(tour *t, size_t keep_every)
{
    ag_serial serial = 0;
    for (size_t i = 0; i < SPRITES; i++)
        if (i % keep_every && t->names[i] &&
            succeeds(t, ag_atlas_remove(t->host->atlas, t->sprites[i], &serial), &serial))
            t->names[i] = 0;
}

static void take_tour(tour *t)
{
    ag_atlas *atlas = t->host->atlas;
    ag_serial serial = 0;
    for (size_t i = 0; i < SPRITES; i++)
        put(t, i);
    require_intact(t);
    thin_out(t, 4);
    put(t, 0);
    if (t->names[4])
        succeeds(t, ag_atlas_pin(atlas, t->sprites[4], true, &serial), &serial);
    succeeds(t, ag_atlas_compact(atlas, &serial), &serial);
    require_intact(t);
}

static void tour_again_without_failures(tour *t)
{
    counting_allocator_stop_failing(&t->host->allocator);
    t->failing_batch = 0;
    ag_serial serial = 0;
    succeeds(t, ag_atlas_compact(t->host->atlas, &serial), &serial); /* outlasts work under way */
    t->allowed_failures = 0;
    take_tour(t);
}

static const ag_atlas_desc many_pages = {.page_width = PAGE_SIDE, .max_pages = 16};

static void fail_each_allocation_with_threads(host *h, bool lasts)
{
    size_t failed_changes = 0;
    for (size_t nth = 1, failures = 1; failures; nth += SLOWDOWN) {
        /* The CPU back end reports a page that it could not allocate as failed. */
        tour t = {.host = h, .allowed_failures = ONLY(AG_OUT_OF_MEMORY) | ONLY(AG_COPY_FAILED)};
        host_prepare(h, many_pages);
        (lasts ? counting_allocator_fail_from : counting_allocator_fail_nth)(&h->allocator, nth);
        ag_status status = host_try_start(h);
        if (status == AG_OK) {
            take_tour(&t);
            tour_again_without_failures(&t);
        } else {
            REQUIRE_STATUS(status, AG_OUT_OF_MEMORY);
            REQUIRE(!h->atlas);
        }
        host_stop(h);
        REQUIRE_EQUAL(thread_watch_running(), 0);
        failures = h->allocator.failures;
        REQUIRE(failures || !t.failed_changes);
        failed_changes += t.failed_changes;
    }
    REQUIRE(failed_changes >= SPRITES / SLOWDOWN);
}

HOST_TEST(atlas_with_threads_is_intact_whichever_allocation_fails, .cpu = true, .threads = true)
{
    fail_each_allocation_with_threads(h, false);
}

HOST_TEST(atlas_with_threads_is_intact_whenever_memory_runs_out, .cpu = true, .threads = true)
{
    fail_each_allocation_with_threads(h, true);
}

HOST_TEST(accepted_remove_ends_by_itself_once_there_is_memory, .cpu = true, .threads = true)
{
    ag_sprite_desc blank = {.struct_size = sizeof blank};
    size_t delayed = 0;
    for (size_t nth = 1, failures = 1; failures; nth++) {
        tour t = {.host = h, .allowed_failures = ONLY(AG_OUT_OF_MEMORY)};
        host_start(h, many_pages);
        ag_change group[200];
        for (size_t i = 0; i < COUNT_OF(group); i++)
            group[i] = (ag_change){.desc = &blank};
        ag_serial serial = 0;
        REQUIRE(succeeds(&t, ag_atlas_apply(h->atlas, group, COUNT_OF(group), &serial), &serial));
        for (size_t i = 0; i < COUNT_OF(group); i++)
            group[i].desc = NULL;

        counting_allocator_fail_from(&h->allocator, nth);
        ag_status call = ag_atlas_apply(h->atlas, group, COUNT_OF(group), &serial);
        REQUIRE_EQUAL(succeeds(&t, call, &serial), call == AG_OK);
        REQUIRE_EQUAL(host_stats(h).sprites, call == AG_OK ? 0 : COUNT_OF(group));
        failures = h->allocator.failures;
        delayed += call == AG_OK && failures;
        host_stop(h);
    }
    REQUIRE(delayed > 0);
}

HOST_TEST(compaction_that_ran_out_of_memory_can_be_made_again,
          .gpu.copy_mode = AG_COPY_THROUGH_SCRATCH)
{
    for (size_t nth = 1, failures = 1; failures; nth++) {
        tour t = {.host = h, .allowed_failures = ONLY(AG_OUT_OF_MEMORY)};
        host_start(h, many_pages);
        ag_serial serial = 0;
        for (size_t i = 0; i < SPRITES; i++)
            put(&t, i);
        thin_out(&t, 9); /* one is left on each page */
        REQUIRE_EQUAL(host_stats(h).pages, 3);

        counting_allocator_fail_from(&h->allocator, nth);
        succeeds(&t, ag_atlas_compact(h->atlas, &serial), &serial);
        failures = counting_allocator_stop_failing(&h->allocator);
        REQUIRE(succeeds(&t, ag_atlas_compact(h->atlas, &serial), &serial));
        REQUIRE_EQUAL(host_stats(h).pages, 1);
        require_intact(&t);
        host_stop(h);
    }
}

static void fail_each_batch(host *h, ag_atlas_desc desc)
{
    size_t pages_failed = 0;
    for (size_t nth = 1, batches = 1; nth <= batches; nth += SLOWDOWN) {
        tour t = {.host = h, .allowed_failures = ONLY(AG_COPY_FAILED), .failing_batch = nth};
        host_start(h, desc);
        take_tour(&t);
        batches = t.batches;
        pages_failed += t.pages_failed;
        tour_again_without_failures(&t);
        REQUIRE(mock_get_stats(h->mock).copies > 0);
        host_stop(h);
    }
    REQUIRE(pages_failed >= (SLOWDOWN > 1 ? 1 : 3));
}

HOST_TEST(atlas_is_intact_whichever_page_or_batch_fails)
{
    ag_atlas_desc growing = {
        .flags = AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_POISON, .page_width = 256, .min_side = 16};
    for (int mode = AG_COPY_WITHIN_PAGE; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        h->options.gpu.copy_mode = (ag_copy_mode)mode;
        fail_each_batch(h, many_pages);
        fail_each_batch(h, growing);
    }
}

HOST_TEST(atlas_leaves_nothing_behind_whichever_thread_is_refused, .cpu = true, .threads = true)
{
    host_prepare(h, many_pages);
    size_t nth = 1;
    for (;; nth++) {
        thread_watch_begin(nth);
        ag_status status = host_try_start(h);
        if (!thread_watch_refused()) {
            REQUIRE_OK(status);
            break;
        }
        REQUIRE_STATUS(status, AG_NO_THREAD);
        REQUIRE(!h->atlas && thread_watch_running() == 0);
    }
    thread_watch_begin(0);
    REQUIRE_EQUAL(nth - 1, 5); /* the owner, upkeep, the reclaimer and two workers */
    REQUIRE(host_draws(h, NULL, host_show_square(h, SIDE, 1), 1));
}

TEST(shared_threads_leave_nothing_behind_whatever_is_refused)
{
    counting_allocator allocator;
    counting_allocator_init(&allocator);
    ag_threads_desc desc = {
        .struct_size = sizeof desc, .workers = 5, .allocator = &allocator.hooks};
    ag_threads *threads;
    for (size_t nth = 1; nth <= desc.workers + 3; nth++) {
        thread_watch_begin(nth);
        REQUIRE_STATUS(ag_threads_create(&desc, &threads), AG_NO_THREAD);
        REQUIRE(!threads && thread_watch_running() == 0 && counting_allocator_is_clean(&allocator));
    }
    thread_watch_begin(0);
    for (size_t nth = 1; !threads; nth++) {
        REQUIRE(thread_watch_running() == 0 && counting_allocator_is_clean(&allocator));
        counting_allocator_fail_nth(&allocator, nth);
        ag_status status = ag_threads_create(&desc, &threads);
        REQUIRE_STATUS(status,
                       counting_allocator_stop_failing(&allocator) ? AG_OUT_OF_MEMORY : AG_OK);
    }
    REQUIRE(allocator.failures > 0);
    REQUIRE_OK(ag_threads_destroy(threads));
    REQUIRE(thread_watch_running() == 0 && counting_allocator_is_clean(&allocator));
}
