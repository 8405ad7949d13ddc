/* Hosts that call from the wrong place, or with names that are not the atlas's. */
#include "support/forgery.h"
#include "support/testing.h"

static const host_square icon = {.side = 6, .name = 1};

enum { WAITING_CALLS = 5 };

/* Statuses are kept for later, since a failed check must not jump out of a section or callback. */
static void make_calls_that_wait(host *h, ag_sprite sprite, ag_serial pending, ag_status *statuses)
{
    host_square waiting = {.side = icon.side, .timeout_ns = AG_FOREVER};
    statuses[0] = ag_atlas_wait(h->atlas, pending, AG_FOREVER);
    statuses[1] = host_lend(h, waiting, NULL, NULL);
    statuses[2] = host_lend(h, waiting, &sprite, NULL);
    statuses[3] = ag_atlas_reclaim(h->atlas);
    statuses[4] = ag_atlas_destroy(h->atlas);
}

static void require_all_refused(const ag_status *statuses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (statuses[i] != AG_WOULD_DEADLOCK)
            fail_msg("call %zu says \"%s\"", i, ag_status_text(statuses[i]));
}

HOST_TEST(calls_that_wait_are_refused_inside_a_section_but_a_flush_works)
{
    ag_threads *idle;
    REQUIRE_OK(ag_threads_create(NULL, &idle));
    for (int threads = 0; threads < 2; threads++) {
        h->options.threads = threads;
        HOST_START(h, .page_width = 64);
        ag_sprite sprite = {0};
        ag_serial pending;
        REQUIRE_OK(host_lend(h, icon, &sprite, &pending));

        ag_status statuses[WAITING_CALLS + 1];
        const ag_snapshot *section = ag_read_begin(h->mapping);
        make_calls_that_wait(h, sprite, pending, statuses);
        statuses[WAITING_CALLS] = ag_threads_destroy(idle);
        ag_status polled = ag_atlas_wait(h->atlas, pending, 0);
        ag_status flushed = host_flush(h);
        ag_read_end(section);

        require_all_refused(statuses, COUNT_OF(statuses));
        REQUIRE_STATUS(polled, AG_PENDING);
        REQUIRE_OK(flushed);
        REQUIRE(host_draws(h, NULL, sprite, icon.name) && host_stats(h).sprites == 1);

        mock_lose_device(h->mock);
        section = ag_read_begin(h->mapping);
        ag_status recovered = ag_atlas_recover(h->atlas, h->desc.backend);
        ag_read_end(section);
        REQUIRE_STATUS(recovered, AG_WOULD_DEADLOCK);
    }
    REQUIRE_OK(ag_threads_destroy(idle));
}

typedef struct observer_calls {
    host *target; /* the observed atlas, or another on its threads */
    bool called;
    ag_sprite added;
    ag_status add, statuses[WAITING_CALLS + 3];
} observer_calls;

static void call_once(void *user, const ag_event *event)
{
    observer_calls *calls = user;
    if (event->kind != AG_EVENT_PLACED || calls->called)
        return;
    calls->called = true;
    ag_atlas *atlas = calls->target->atlas;
    ag_serial pending = 0;
    calls->add = host_lend(calls->target, icon, &calls->added, &pending);
    make_calls_that_wait(calls->target, calls->added, pending, calls->statuses);
    calls->statuses[WAITING_CALLS] = host_flush(calls->target);
    calls->statuses[WAITING_CALLS + 1] = ag_atlas_step(atlas);
    calls->statuses[WAITING_CALLS + 2] =
        ag_atlas_get_stats(atlas, &(ag_atlas_stats){.struct_size = sizeof(ag_atlas_stats)});
}

static void call_from_observer(host *h, ag_threads *threads, host *other)
{
    observer_calls calls = {.target = other ? other : h};
    HOST_START(h, .page_width = 64, .threads = threads, .user = &calls, .observe = call_once);
    ag_serial serial;
    REQUIRE_OK(host_lend(h, icon, NULL, &serial));
    REQUIRE_OK(host_wait(h, serial));
    REQUIRE_OK(ag_atlas_step(h->atlas)); /* after the one that called the observer */
    REQUIRE_OK(calls.add);
    require_all_refused(calls.statuses, COUNT_OF(calls.statuses));
    REQUIRE_OK(ag_atlas_flush(calls.target->atlas, NULL, NULL));
    REQUIRE(host_draws(calls.target, NULL, calls.added, icon.name));
    host_stop(h);
}

HOST_TEST(calls_that_wait_are_refused_in_the_observer_but_an_add_works, .cpu = true,
          .threads = true)
{
    call_from_observer(h, NULL, NULL);
    h->options.threads = false;
    call_from_observer(h, NULL, NULL);
}

HOST_TEST(observer_cannot_wait_for_another_atlas_on_its_threads, .cpu = true, .threads = true)
{
    ag_atlas_desc desc = {.page_width = 64};
    REQUIRE_OK(ag_threads_create(NULL, &desc.threads));
    host *other = host_create(h->options);
    host_start(other, desc);
    call_from_observer(h, desc.threads, other);
    REQUIRE_STATUS(ag_threads_destroy(desc.threads), AG_BUSY);
    host_destroy(other);
    REQUIRE_OK(ag_threads_destroy(desc.threads));
}

static void require_sprite_refused(host *h, ag_sprite sprite)
{
    REQUIRE_STATUS(ag_atlas_sprite_status(h->atlas, sprite), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_touch(h->atlas, sprite), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_pin(h->atlas, sprite, true, NULL), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_remove(h->atlas, sprite, NULL), AG_STALE_HANDLE);
    if (!sprite.bits)
        return; /* below, that would mean an add */
    REQUIRE_STATUS(host_lend(h, icon, &sprite, NULL), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_apply(h->atlas, &(ag_change){sprite, NULL}, 1, NULL), AG_STALE_HANDLE);
    REQUIRE(!host_draws(h, NULL, sprite, icon.name));
}

HOST_TEST(forged_and_foreign_handles_are_refused, .cpu = true)
{
    host *twin = host_create(h->options);
    HOST_START(h, .page_width = 64);
    HOST_START(twin, .page_width = 64);
    ag_sprite sprite = host_show_square(h, icon.side, icon.name);
    require_sprite_refused(h, host_show_square(twin, icon.side, icon.name));
    host_destroy(twin);
    require_sprite_refused(h, (ag_sprite){0});
    for (unsigned i = 0; i < FORGERIES; i++)
        require_sprite_refused(h, (ag_sprite){forge(sprite.bits, i)});
    REQUIRE_OK(host_flush(h));
    REQUIRE(host_draws(h, NULL, sprite, icon.name) && host_stats(h).commits == 1);
}

/* The id of the batch that uploads a new sprite. */
static uint64_t hold_an_upload(host *h, ag_sprite *sprite, ag_serial *serial)
{
    HOST_START(h, .page_width = 64);
    host_show_square(h, icon.side, icon.name);
    REQUIRE_OK(host_lend(h, icon, sprite, serial));
    mock_set_on_drain(h->mock, MOCK_HOLD);
    REQUIRE_STATUS(host_flush(h), AG_PENDING);
    mock_batch batch;
    REQUIRE_EQUAL(mock_unfinished(h->mock, &batch, 1), 1);
    return batch.id;
}

HOST_TEST(forged_foreign_and_repeated_reports_publish_nothing)
{
    host *twin = host_create(h->options);
    ag_sprite sprite = {0};
    ag_serial serial;
    uint64_t id = hold_an_upload(h, &sprite, &serial);
    uint64_t foreign = hold_an_upload(twin, NULL, NULL);
    host_destroy(twin);
    REQUIRE_STATUS(ag_atlas_report(h->atlas, foreign, AG_REPORT_FINISHED), AG_STALE_TICKET);
    for (unsigned i = 0; i < FORGERIES; i++)
        REQUIRE_STATUS(ag_atlas_report(h->atlas, forge(id, i), (ag_report)(1 + i % 4)),
                       AG_STALE_TICKET);
    REQUIRE_STATUS(ag_atlas_report(h->atlas, id, (ag_report)0), AG_BAD_ARGUMENT);

    REQUIRE(mock_settle(h->mock, id, MOCK_CANCEL));
    REQUIRE_STATUS(host_flush(h), AG_PENDING); /* takes it again */
    REQUIRE_STATUS(ag_atlas_report(h->atlas, id, AG_REPORT_FINISHED), AG_STALE_TICKET);
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, serial, AG_FOREVER), AG_PENDING);
    REQUIRE_STATUS(ag_atlas_destroy(h->atlas), AG_BUSY);

    mock_settle_all(h->mock, MOCK_FINISH);
    REQUIRE_OK(ag_atlas_wait(h->atlas, serial, AG_FOREVER));
    REQUIRE(host_draws(h, NULL, sprite, icon.name));
}

HOST_TEST(serial_gives_its_own_outcome_or_says_that_it_cannot, .cpu = true)
{
    HOST_START(h, .page_width = 8, .max_pages = 1);
    host_show_square(h, icon.side, icon.name);
    ag_serial first = 0, last = 0;
    for (unsigned later = 0; later <= 10000; later++) {
        REQUIRE_OK(host_lend(h, icon, NULL, &last));
        REQUIRE_STATUS(ag_atlas_wait(h->atlas, last, AG_FOREVER), AG_FULL);
        first = first ? first : last;
        REQUIRE_ONE_OF(ag_atlas_wait(h->atlas, first, 0),
                       ONLY(AG_FULL) | (later >= 4096 ? ONLY(AG_FORGOTTEN) : 0));
    }
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, first, 0), AG_FORGOTTEN);
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, 0, 0), AG_BAD_ARGUMENT);
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, last + 1, AG_FOREVER), AG_BAD_ARGUMENT);
}

static void remove_for_good(host *h, ag_sprite sprite)
{
    REQUIRE_OK(ag_atlas_remove(h->atlas, sprite, NULL));
    for (int i = 0; i < 2; i++)
        REQUIRE(ag_atlas_step(h->atlas) == AG_OK && ag_atlas_reclaim(h->atlas) == AG_OK);
}

HOST_TEST(atlas_retires_a_slot_whose_generations_run_out, .cpu = true)
{
    HOST_START(h, .page_width = 64);
    ag_sprite first = host_show_square(h, icon.side, icon.name);
    remove_for_good(h, first);
    ag_sprite before = wear_out_slot(h->mapping, 4);

    unsigned uses_left = 0;
    for (int i = 0; i < 8; i++) {
        ag_sprite sprite = host_show_square(h, icon.side, icon.name);
        uses_left += AG_SPRITE_SLOT(sprite) == AG_SPRITE_SLOT(first);
        require_sprite_refused(h, first);
        require_sprite_refused(h, before);
        REQUIRE_OK(ag_atlas_touch(h->atlas, sprite));
        REQUIRE(host_draws(h, NULL, sprite, icon.name));
        remove_for_good(h, sprite);
        before = sprite;
    }
    REQUIRE_EQUAL(uses_left, 4);
}
