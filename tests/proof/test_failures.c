/* One tour of an atlas's calls, repeated with each allocation, thread, page or batch failing. The
 * walks do the same for allocations without threads, and check far more after each call. */
#include "groups.h"
#include "rig.h"
#include "thread_watch.h"

enum { SPRITES = 24, SIDE = 14, PAGE_SIDE = 48, POLL_NS = 100000, POLLS_IN_FAMINE = 20 };

typedef struct tour {
    rig rig;
    status_set excuses;
    size_t batches, failing_batch; /* counted from 1 */
    size_t pages_failed, failed_changes;
    ag_sprite sprites[SPRITES];
    uint64_t names[SPRITES], last_name; /* 0 where there is no sprite */
} tour;

static void serve_batches(tour *t)
{
    mock_take(t->rig.mock, MOCK_HOLD);
    for (mock_batch batch; mock_unfinished(t->rig.mock, &batch, 1);) {
        bool fails = ++t->batches == t->failing_batch;
        t->pages_failed += fails && batch.creates;
        mock_settle(t->rig.mock, batch.id, fails ? MOCK_FAIL : MOCK_FINISH);
    }
}

/* Some changes cannot end without memory, so a famine lifts once one has waited for a while. */
static bool succeeds(tour *t, ag_status call, const ag_serial *serial)
{
    ag_status status = call == AG_OK ? AG_PENDING : call;
    for (uint64_t polls = 0; status == AG_PENDING; polls++) {
        REQUIRE(polls < PATIENCE_NS / POLL_NS);
        if (polls >= POLLS_IN_FAMINE && t->rig.allocator.failures)
            counting_allocator_stop_failing(&t->rig.allocator);
        if (t->rig.mock)
            serve_batches(t);
        status = ag_atlas_wait(t->rig.atlas, *serial, POLL_NS);
    }
    REQUIRE_ONE_OF(status, ONLY(AG_OK) | t->excuses);
    t->failed_changes += status != AG_OK;
    return status == AG_OK;
}

static void require_intact(tour *t)
{
    size_t shown = 0;
    for (size_t i = 0; i < SPRITES; i++) {
        REQUIRE(!t->names[i] || rig_draws_now(&t->rig, t->sprites[i], t->names[i]));
        shown += t->names[i] != 0;
    }
    REQUIRE_EQUAL(rig_stats(&t->rig).sprites, shown);
}

static void put(tour *t, size_t i)
{
    ag_sprite sprite = t->names[i] ? t->sprites[i] : (ag_sprite){0};
    picture image = {.side = SIDE, .name = ++t->last_name, .keyed = !t->names[i]};
    ag_serial serial = 0;
    if (succeeds(t, rig_put(&t->rig, image, &sprite, &serial), &serial)) {
        t->sprites[i] = sprite;
        t->names[i] = image.name;
    } else {
        REQUIRE_STATUS(ag_atlas_find(t->rig.atlas, &image.name, sizeof image.name, &sprite),
                       AG_NOT_FOUND);
    }
}

static void thin_out(tour *t, size_t keep_every)
{
    ag_serial serial = 0;
    for (size_t i = 0; i < SPRITES; i++)
        if (i % keep_every && t->names[i] &&
            succeeds(t, ag_atlas_remove(t->rig.atlas, t->sprites[i], &serial), &serial))
            t->names[i] = 0;
}

static void take_tour(tour *t)
{
    ag_atlas *atlas = t->rig.atlas;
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
    counting_allocator_stop_failing(&t->rig.allocator);
    t->failing_batch = 0;
    ag_serial serial = 0;
    succeeds(t, ag_atlas_compact(t->rig.atlas, &serial), &serial); /* outlasts work under way */
    t->excuses = 0;
    take_tour(t);
}

static const ag_atlas_desc many_pages = {.page_width = PAGE_SIDE, .max_pages = 16};

static void fail_each_allocation_with_threads(bool lasts)
{
    size_t failed_changes = 0;
    for (size_t nth = 1, failures = 1; failures; nth += SLOWDOWN) {
        /* The CPU back end reports a page that it could not allocate as failed. */
        tour t = {.excuses = ONLY(AG_OUT_OF_MEMORY) | ONLY(AG_COPY_FAILED)};
        rig_prepare(&t.rig, many_pages, NULL);
        (lasts ? counting_allocator_fail_from : counting_allocator_fail_nth)(&t.rig.allocator, nth);
        ag_status status = rig_try_create(&t.rig);
        if (status == AG_OK) {
            take_tour(&t);
            tour_again_without_failures(&t);
        } else {
            REQUIRE_STATUS(status, AG_OUT_OF_MEMORY);
            REQUIRE(!t.rig.atlas);
        }
        rig_finish(&t.rig);
        REQUIRE_EQUAL(thread_watch_running(), 0);
        failures = t.rig.allocator.failures;
        REQUIRE(failures || !t.failed_changes);
        failed_changes += t.failed_changes;
    }
    REQUIRE(failed_changes >= SPRITES / SLOWDOWN);
}

static void atlas_with_threads_is_intact_whichever_allocation_fails(void **state)
{
    (void)state;
    fail_each_allocation_with_threads(false);
}

static void atlas_with_threads_is_intact_whenever_memory_runs_out(void **state)
{
    (void)state;
    fail_each_allocation_with_threads(true);
}

static void accepted_remove_ends_by_itself_once_there_is_memory(void **state)
{
    (void)state;
    ag_sprite_desc blank = {.struct_size = sizeof blank};
    size_t delayed = 0;
    for (size_t nth = 1, failures = 1; failures; nth++) {
        tour t = {.excuses = ONLY(AG_OUT_OF_MEMORY)};
        rig_start(&t.rig, many_pages, NULL);
        ag_change group[200];
        for (size_t i = 0; i < COUNT_OF(group); i++)
            group[i] = (ag_change){.desc = &blank};
        ag_serial serial = 0;
        REQUIRE(
            succeeds(&t, ag_atlas_apply(t.rig.atlas, group, COUNT_OF(group), &serial), &serial));
        for (size_t i = 0; i < COUNT_OF(group); i++)
            group[i].desc = NULL;

        counting_allocator_fail_from(&t.rig.allocator, nth);
        ag_status call = ag_atlas_apply(t.rig.atlas, group, COUNT_OF(group), &serial);
        REQUIRE_EQUAL(succeeds(&t, call, &serial), call == AG_OK);
        REQUIRE_EQUAL(rig_stats(&t.rig).sprites, call == AG_OK ? 0 : COUNT_OF(group));
        failures = t.rig.allocator.failures;
        delayed += call == AG_OK && failures;
        rig_finish(&t.rig);
    }
    REQUIRE(delayed > 0);
}

static void compaction_that_ran_out_of_memory_can_be_made_again(void **state)
{
    (void)state;
    ag_atlas_desc desc = many_pages;
    desc.flags = AG_ATLAS_NO_THREADS;
    for (size_t nth = 1, failures = 1; failures; nth++) {
        tour t = {.excuses = ONLY(AG_OUT_OF_MEMORY)};
        rig_start(&t.rig, desc, &(mock_desc){.copy_mode = AG_COPY_THROUGH_SCRATCH});
        ag_serial serial = 0;
        for (size_t i = 0; i < SPRITES; i++)
            put(&t, i);
        thin_out(&t, 9); /* one is left on each page */
        REQUIRE_EQUAL(rig_stats(&t.rig).pages, 3);

        counting_allocator_fail_from(&t.rig.allocator, nth);
        succeeds(&t, ag_atlas_compact(t.rig.atlas, &serial), &serial);
        failures = counting_allocator_stop_failing(&t.rig.allocator);
        REQUIRE(succeeds(&t, ag_atlas_compact(t.rig.atlas, &serial), &serial));
        REQUIRE_EQUAL(rig_stats(&t.rig).pages, 1);
        require_intact(&t);
        rig_finish(&t.rig);
    }
}

static void fail_each_batch(ag_atlas_desc desc, ag_copy_mode mode)
{
    size_t pages_failed = 0;
    desc.flags |= AG_ATLAS_NO_THREADS;
    for (size_t nth = 1, batches = 1; nth <= batches; nth += SLOWDOWN) {
        tour t = {.excuses = ONLY(AG_COPY_FAILED), .failing_batch = nth};
        rig_start(&t.rig, desc, &(mock_desc){.copy_mode = mode});
        take_tour(&t);
        batches = t.batches;
        pages_failed += t.pages_failed;
        tour_again_without_failures(&t);
        REQUIRE(mock_get_stats(t.rig.mock).copies > 0);
        rig_finish(&t.rig);
    }
    REQUIRE(pages_failed >= (SLOWDOWN > 1 ? 1 : 3));
}

static void atlas_is_intact_whichever_page_or_batch_fails(void **state)
{
    (void)state;
    ag_atlas_desc growing = {
        .flags = AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_POISON, .page_width = 256, .min_side = 16};
    for (int mode = AG_COPY_WITHIN_PAGE; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        fail_each_batch(many_pages, (ag_copy_mode)mode);
        fail_each_batch(growing, (ag_copy_mode)mode);
    }
}

static void atlas_leaves_nothing_behind_whichever_thread_is_refused(void **state)
{
    (void)state;
    rig r;
    rig_prepare(&r, many_pages, NULL);
    size_t nth = 1;
    for (;; nth++) {
        thread_watch_begin(nth);
        ag_status status = rig_try_create(&r);
        if (!thread_watch_refused()) {
            REQUIRE_OK(status);
            break;
        }
        REQUIRE_STATUS(status, AG_NO_THREAD);
        REQUIRE(!r.atlas && thread_watch_running() == 0);
    }
    thread_watch_begin(0);
    REQUIRE_EQUAL(nth - 1, 5); /* the owner, upkeep, the reclaimer and two workers */
    REQUIRE(rig_draws_now(&r, rig_show(&r, (picture){.side = SIDE, .name = 1}), 1));
    rig_finish(&r);
}

static void shared_threads_leave_nothing_behind_whatever_is_refused(void **state)
{
    (void)state;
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

int test_failures(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atlas_with_threads_is_intact_whichever_allocation_fails),
        cmocka_unit_test(atlas_with_threads_is_intact_whenever_memory_runs_out),
        cmocka_unit_test(accepted_remove_ends_by_itself_once_there_is_memory),
        cmocka_unit_test(compaction_that_ran_out_of_memory_can_be_made_again),
        cmocka_unit_test(atlas_is_intact_whichever_page_or_batch_fails),
        cmocka_unit_test(atlas_leaves_nothing_behind_whichever_thread_is_refused),
        cmocka_unit_test(shared_threads_leave_nothing_behind_whatever_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
