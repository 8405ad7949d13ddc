/* Hosts that call from the wrong place, or with names that are not the atlas's. */
#include "forgery.h"
#include "groups.h"
#include "rig.h"

static const picture icon = {.side = 6, .name = 1};

enum { WAITING_CALLS = 5 };

/* Statuses are kept for later, since a failed check must not jump out of a section or callback. */
static void make_calls_that_wait(rig *r, ag_sprite sprite, ag_serial pending, ag_status *statuses)
{
    picture patient = {.side = icon.side, .timeout_ns = AG_FOREVER};
    statuses[0] = ag_atlas_wait(r->atlas, pending, AG_FOREVER);
    statuses[1] = rig_put(r, patient, &(ag_sprite){0}, NULL);
    statuses[2] = rig_put(r, patient, &sprite, NULL);
    statuses[3] = ag_atlas_reclaim(r->atlas);
    statuses[4] = ag_atlas_destroy(r->atlas);
}

static void require_all_refused(const ag_status *statuses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (statuses[i] != AG_WOULD_DEADLOCK)
            fail_msg("call %zu says \"%s\"", i, ag_status_text(statuses[i]));
}

static void calls_that_wait_are_refused_inside_a_section_but_a_flush_works(void **state)
{
    (void)state;
    ag_threads *idle;
    REQUIRE_OK(ag_threads_create(NULL, &idle));
    for (uint32_t flags = 0; flags <= AG_ATLAS_NO_THREADS; flags += AG_ATLAS_NO_THREADS) {
        rig r;
        rig_start(&r, (ag_atlas_desc){.flags = flags, .page_width = 64}, &(mock_desc){0});
        ag_sprite sprite = {0};
        ag_serial pending;
        REQUIRE_OK(rig_put(&r, icon, &sprite, &pending));

        ag_status statuses[WAITING_CALLS + 1];
        const ag_snapshot *section = ag_read_begin(ag_atlas_mapping(r.atlas));
        make_calls_that_wait(&r, sprite, pending, statuses);
        statuses[WAITING_CALLS] = ag_threads_destroy(idle);
        ag_status polled = ag_atlas_wait(r.atlas, pending, 0);
        ag_status flushed = ag_atlas_flush(r.atlas, NULL, NULL);
        ag_read_end(section);

        require_all_refused(statuses, COUNT_OF(statuses));
        REQUIRE_STATUS(polled, AG_PENDING);
        REQUIRE_OK(flushed);
        REQUIRE(rig_draws_now(&r, sprite, icon.name) && rig_stats(&r).sprites == 1);

        mock_lose_device(r.mock);
        section = ag_read_begin(ag_atlas_mapping(r.atlas));
        ag_status recovered = ag_atlas_recover(r.atlas, r.desc.backend);
        ag_read_end(section);
        REQUIRE_STATUS(recovered, AG_WOULD_DEADLOCK);
        rig_finish(&r);
    }
    REQUIRE_OK(ag_threads_destroy(idle));
}

typedef struct meddler {
    rig *target; /* the observed atlas, or another on its threads */
    bool meddled;
    ag_sprite added;
    ag_status add, statuses[WAITING_CALLS + 3];
} meddler;

static void meddle(void *user, const ag_event *event)
{
    meddler *m = user;
    if (event->kind != AG_EVENT_PLACED || m->meddled)
        return;
    m->meddled = true;
    ag_atlas *atlas = m->target->atlas;
    ag_serial pending = 0;
    m->add = rig_put(m->target, icon, &m->added, &pending);
    make_calls_that_wait(m->target, m->added, pending, m->statuses);
    m->statuses[WAITING_CALLS] = ag_atlas_flush(atlas, NULL, NULL);
    m->statuses[WAITING_CALLS + 1] = ag_atlas_step(atlas);
    m->statuses[WAITING_CALLS + 2] =
        ag_atlas_get_stats(atlas, &(ag_atlas_stats){.struct_size = sizeof(ag_atlas_stats)});
}

static void meddle_from_observer(ag_atlas_desc desc, rig *other)
{
    rig r;
    meddler m = {.target = other ? other : &r};
    desc.user = &m;
    desc.observe = meddle;
    rig_start(&r, desc, NULL);
    ag_serial serial;
    REQUIRE_OK(rig_put(&r, icon, &(ag_sprite){0}, &serial));
    REQUIRE_OK(ag_atlas_wait(r.atlas, serial, PATIENCE_NS));
    REQUIRE_OK(ag_atlas_step(r.atlas)); /* after the one that called the observer */
    REQUIRE_OK(m.add);
    require_all_refused(m.statuses, COUNT_OF(m.statuses));
    REQUIRE_OK(ag_atlas_flush(m.target->atlas, NULL, NULL));
    REQUIRE(rig_draws_now(m.target, m.added, icon.name));
    rig_finish(&r);
}

static void calls_that_wait_are_refused_in_the_observer_but_an_add_works(void **state)
{
    (void)state;
    meddle_from_observer((ag_atlas_desc){.page_width = 64}, NULL);
    meddle_from_observer((ag_atlas_desc){.page_width = 64, .flags = AG_ATLAS_NO_THREADS}, NULL);
}

static void observer_cannot_wait_for_another_atlas_on_its_threads(void **state)
{
    (void)state;
    ag_atlas_desc desc = {.page_width = 64};
    REQUIRE_OK(ag_threads_create(NULL, &desc.threads));
    rig other;
    rig_start(&other, desc, NULL);
    meddle_from_observer(desc, &other);
    REQUIRE_STATUS(ag_threads_destroy(desc.threads), AG_BUSY);
    rig_finish(&other);
    REQUIRE_OK(ag_threads_destroy(desc.threads));
}

static void require_sprite_refused(rig *r, ag_sprite sprite)
{
    REQUIRE_STATUS(ag_atlas_sprite_status(r->atlas, sprite), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_touch(r->atlas, sprite), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_pin(r->atlas, sprite, true, NULL), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_remove(r->atlas, sprite, NULL), AG_STALE_HANDLE);
    if (!sprite.bits)
        return; /* below, that would mean an add */
    REQUIRE_STATUS(rig_put(r, icon, &sprite, NULL), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_atlas_apply(r->atlas, &(ag_change){sprite, NULL}, 1, NULL), AG_STALE_HANDLE);
    REQUIRE(!rig_draws_now(r, sprite, icon.name));
}

static const ag_atlas_desc stepped = {.flags = AG_ATLAS_NO_THREADS, .page_width = 64};

static void forged_and_foreign_handles_are_refused(void **state)
{
    (void)state;
    rig r, twin;
    rig_start(&r, stepped, NULL);
    rig_start(&twin, stepped, NULL);
    ag_sprite sprite = rig_show(&r, icon);
    require_sprite_refused(&r, rig_show(&twin, icon));
    rig_finish(&twin);
    require_sprite_refused(&r, (ag_sprite){0});
    for (unsigned i = 0; i < FORGERIES; i++)
        require_sprite_refused(&r, (ag_sprite){forge(sprite.bits, i)});
    REQUIRE_OK(ag_atlas_flush(r.atlas, NULL, NULL));
    REQUIRE(rig_draws_now(&r, sprite, icon.name) && rig_stats(&r).commits == 1);
    rig_finish(&r);
}

/* The id of the batch that uploads a new sprite. */
static uint64_t hold_an_upload(rig *r, ag_sprite *sprite, ag_serial *serial)
{
    rig_start(r, stepped, &(mock_desc){0});
    rig_show(r, icon);
    REQUIRE_OK(rig_put(r, icon, sprite, serial));
    mock_set_on_drain(r->mock, MOCK_HOLD);
    REQUIRE_STATUS(ag_atlas_flush(r->atlas, NULL, NULL), AG_PENDING);
    mock_batch batch;
    REQUIRE_EQUAL(mock_unfinished(r->mock, &batch, 1), 1);
    return batch.id;
}

static void forged_foreign_and_repeated_reports_publish_nothing(void **state)
{
    (void)state;
    rig r, twin;
    ag_sprite sprite = {0};
    ag_serial serial;
    uint64_t id = hold_an_upload(&r, &sprite, &serial);
    uint64_t foreign = hold_an_upload(&twin, &(ag_sprite){0}, NULL);
    rig_finish(&twin);
    REQUIRE_STATUS(ag_atlas_report(r.atlas, foreign, AG_REPORT_FINISHED), AG_STALE_TICKET);
    for (unsigned i = 0; i < FORGERIES; i++)
        REQUIRE_STATUS(ag_atlas_report(r.atlas, forge(id, i), (ag_report)(1 + i % 4)),
                       AG_STALE_TICKET);
    REQUIRE_STATUS(ag_atlas_report(r.atlas, id, (ag_report)0), AG_BAD_ARGUMENT);

    REQUIRE(mock_settle(r.mock, id, MOCK_CANCEL));
    REQUIRE_STATUS(ag_atlas_flush(r.atlas, NULL, NULL), AG_PENDING); /* takes it again */
    REQUIRE_STATUS(ag_atlas_report(r.atlas, id, AG_REPORT_FINISHED), AG_STALE_TICKET);
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, serial, AG_FOREVER), AG_PENDING);
    REQUIRE_STATUS(ag_atlas_destroy(r.atlas), AG_BUSY);

    mock_settle_all(r.mock, MOCK_FINISH);
    REQUIRE_OK(ag_atlas_wait(r.atlas, serial, AG_FOREVER));
    REQUIRE(rig_draws_now(&r, sprite, icon.name));
    rig_finish(&r);
}

static void serial_gives_its_own_outcome_or_says_that_it_cannot(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.flags = AG_ATLAS_NO_THREADS, .page_width = 8, .max_pages = 1},
              NULL);
    rig_show(&r, icon);
    ag_serial first = 0, last = 0;
    for (unsigned later = 0; later <= 10000; later++) {
        REQUIRE_OK(rig_put(&r, icon, &(ag_sprite){0}, &last));
        REQUIRE_STATUS(ag_atlas_wait(r.atlas, last, AG_FOREVER), AG_FULL);
        first = first ? first : last;
        REQUIRE_ONE_OF(ag_atlas_wait(r.atlas, first, 0),
                       ONLY(AG_FULL) | (later >= 4096 ? ONLY(AG_FORGOTTEN) : 0));
    }
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, first, 0), AG_FORGOTTEN);
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, 0, 0), AG_BAD_ARGUMENT);
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, last + 1, AG_FOREVER), AG_BAD_ARGUMENT);
    rig_finish(&r);
}

static void remove_for_good(rig *r, ag_sprite sprite)
{
    REQUIRE_OK(ag_atlas_remove(r->atlas, sprite, NULL));
    for (int i = 0; i < 2; i++)
        REQUIRE(ag_atlas_step(r->atlas) == AG_OK && ag_atlas_reclaim(r->atlas) == AG_OK);
}

static void atlas_retires_a_slot_whose_generations_run_out(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, stepped, NULL);
    ag_sprite first = rig_show(&r, icon);
    remove_for_good(&r, first);
    ag_sprite before = wear_out_slot(ag_atlas_mapping(r.atlas), 4);

    unsigned uses_left = 0;
    for (int i = 0; i < 8; i++) {
        ag_sprite sprite = rig_show(&r, icon);
        uses_left += AG_SPRITE_SLOT(sprite) == AG_SPRITE_SLOT(first);
        require_sprite_refused(&r, first);
        require_sprite_refused(&r, before);
        REQUIRE_OK(ag_atlas_touch(r.atlas, sprite));
        REQUIRE(rig_draws_now(&r, sprite, icon.name));
        remove_for_good(&r, sprite);
        before = sprite;
    }
    REQUIRE_EQUAL(uses_left, 4);
    rig_finish(&r);
}

int test_atlas_misuse(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_that_wait_are_refused_inside_a_section_but_a_flush_works),
        cmocka_unit_test(calls_that_wait_are_refused_in_the_observer_but_an_add_works),
        cmocka_unit_test(observer_cannot_wait_for_another_atlas_on_its_threads),
        cmocka_unit_test(forged_and_foreign_handles_are_refused),
        cmocka_unit_test(forged_foreign_and_repeated_reports_publish_nothing),
        cmocka_unit_test(serial_gives_its_own_outcome_or_says_that_it_cannot),
        cmocka_unit_test(atlas_retires_a_slot_whose_generations_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
