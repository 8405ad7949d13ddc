/* Changes that wait for room: each wait ends, and holds up nothing that could end it. */
#include "groups.h"
#include "rig.h"

#include <unistd.h>

enum { SIDE = 6 };

static void space_that_only_a_holder_keeps_is_refused_or_awaited_as_asked(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.page_width = SIDE + 2, .max_pages = 1}, NULL);
    ag_sprite tenant = rig_show(&r, (picture){.side = SIDE, .name = 1}), next = {0};
    const ag_snapshot *held = ag_snapshot_acquire(ag_atlas_mapping(r.atlas));
    REQUIRE_OK(ag_atlas_remove(r.atlas, tenant, NULL));
    REQUIRE_OK(ag_atlas_flush(r.atlas, NULL, NULL));

    ag_serial serial;
    REQUIRE_OK(rig_put(&r, (picture){.side = SIDE}, &(ag_sprite){0}, &serial));
    REQUIRE_STATUS(ag_atlas_flush(r.atlas, NULL, NULL), AG_SPACE_HELD);
    picture patient = {.side = SIDE, .name = 2, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(rig_put(&r, patient, &next, &serial));
    REQUIRE_OK(ag_atlas_reclaim(r.atlas));
    REQUIRE_STATUS(ag_atlas_flush(r.atlas, NULL, NULL), AG_PENDING);
    uint32_t both = AG_WAITING_FOR_HOLDERS | AG_WAITING_FOR_ROOM;
    REQUIRE_EQUAL(rig_stats(&r).waiting_for & both, both);
    REQUIRE(rig_draws(&r, held, tenant, 1));

    usleep(1200000);           /* only so that an owner that would give up looking has done so */
    ag_snapshot_release(held); /* which wakes nobody */
    REQUIRE_OK(ag_atlas_wait(r.atlas, serial, PATIENCE_NS));
    REQUIRE(rig_draws_now(&r, next, 2));
    rig_finish(&r);
}

/* Room for two sprites, both taken, and an update of the first that waits for a third place. */
static void start_with_a_waiting_update(rig *r, ag_sprite *sprites, ag_serial *waiting)
{
    ag_atlas_desc desc = {.flags = AG_ATLAS_NO_THREADS, .page_width = SIDE + 2, .max_pages = 2};
    rig_start(r, desc, NULL);
    for (uint64_t i = 0; i < 2; i++)
        sprites[i] = rig_show(r, (picture){.side = SIDE, .name = i});
    picture patient = {.side = SIDE, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(rig_put(r, patient, &sprites[0], waiting));
    REQUIRE_STATUS(ag_atlas_wait(r->atlas, *waiting, AG_FOREVER), AG_PENDING);
}

static const ag_sprite_desc blank = {.struct_size = sizeof blank};
static const uint8_t texels[SIDE * SIDE];
static const ag_sprite_desc waiter = {sizeof waiter, AG_SPRITE_WAIT_FOR_ROOM, SIDE, SIDE,
                                      .pixels = texels};

static void remove_never_waits_behind_a_wait_for_room(void **state)
{
    (void)state;
    for (int in_group = 0; in_group < 2; in_group++) {
        rig r;
        ag_sprite sprites[2];
        ag_serial waiting, removal;
        start_with_a_waiting_update(&r, sprites, &waiting);
        ag_change group[] = {{sprites[0], &blank}, {sprites[1], in_group ? NULL : &blank}};
        REQUIRE_OK(ag_atlas_apply(r.atlas, group, COUNT_OF(group), &removal));
        if (!in_group)
            REQUIRE_OK(ag_atlas_remove(r.atlas, sprites[1], &removal));
        REQUIRE_OK(ag_atlas_wait(r.atlas, removal, AG_FOREVER));
        REQUIRE_STATUS(ag_atlas_wait(r.atlas, waiting, 0), AG_FULL);
        rig_finish(&r);
    }
}

static void growing_page_does_not_shrink_while_a_change_waits_for_room(void **state)
{
    (void)state;
    rig r;
    uint32_t flags = AG_ATLAS_NO_THREADS | AG_ATLAS_ONE_GROWING_PAGE;
    rig_start(&r, (ag_atlas_desc){.flags = flags, .page_width = 64, .min_side = 8}, NULL);
    rig_show(&r, (picture){.side = SIDE});
    picture whole_page = {.side = 62, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(rig_put(&r, whole_page, &(ag_sprite){0}, NULL));
    ag_serial compaction;
    REQUIRE_OK(ag_atlas_compact(r.atlas, &compaction));
    REQUIRE_OK(ag_atlas_wait(r.atlas, compaction, AG_FOREVER));
    for (int number = 0; number < 100; number++) {
        ag_atlas_tick(r.atlas);
        REQUIRE(ag_atlas_reclaim(r.atlas) == AG_OK && ag_atlas_step(r.atlas) == AG_OK);
    }
    REQUIRE_EQUAL(rig_stats(&r).sprites_moved, 1);
    rig_finish(&r);
}

static void group_that_can_never_fit_waits_without_churn_and_fails_once_alone(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.flags = AG_ATLAS_NO_THREADS, .page_width = 14, .max_pages = 2},
              &(mock_desc){0});
    ag_sprite tenant = rig_show(&r, (picture){.side = SIDE});
    /* Their area fits the cap, but each needs a page. */
    ag_change group[] = {{{0}, &waiter}, {{0}, &waiter}, {{0}, &waiter}};
    ag_serial serial;
    REQUIRE_OK(ag_atlas_apply(r.atlas, group, COUNT_OF(group), &serial));
    for (int number = 0; number < 10; number++) {
        ag_atlas_tick(r.atlas);
        REQUIRE_STATUS(ag_atlas_flush(r.atlas, NULL, NULL), AG_PENDING);
    }
    REQUIRE_EQUAL(mock_get_stats(r.mock).pages_created, 2);

    REQUIRE_OK(ag_atlas_remove(r.atlas, tenant, NULL));
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, serial, AG_FOREVER), AG_FULL);
    REQUIRE_EQUAL(rig_stats(&r).pages, 0);
    rig_finish(&r);
}

static void flush_names_a_waiting_group_that_a_remove_cut_short(void **state)
{
    (void)state;
    rig r;
    ag_sprite sprites[2];
    ag_serial serial;
    start_with_a_waiting_update(&r, sprites, &serial);

    ag_change group[] = {{sprites[1], &blank}, {{0}, &waiter}};
    REQUIRE_OK(ag_atlas_apply(r.atlas, group, COUNT_OF(group), &serial));
    REQUIRE_OK(ag_atlas_remove(r.atlas, group[1].sprite, NULL));
    ag_miss miss;
    REQUIRE_STATUS(ag_atlas_flush(r.atlas, &miss, &(size_t){1}), AG_SUPERSEDED);
    REQUIRE(miss.serial == serial && rig_draws_now(&r, sprites[1], 1));
    rig_finish(&r);
}

static void add_does_not_wait_behind_the_last_sprite_of_its_slot(void **state)
{
    (void)state;
    rig r;
    ag_sprite sprites[2], doomed = {0}, heir;
    ag_serial serial;
    start_with_a_waiting_update(&r, sprites, &serial);
    REQUIRE_OK(rig_put(&r, (picture){.side = SIDE}, &doomed, &serial));
    ag_change group[] = {{sprites[0], &blank}, {doomed, &blank}};
    REQUIRE_OK(ag_atlas_apply(r.atlas, group, COUNT_OF(group), NULL));
    REQUIRE_STATUS(ag_atlas_wait(r.atlas, serial, AG_FOREVER), AG_FULL);

    REQUIRE_OK(ag_atlas_add(r.atlas, &blank, &heir, &serial));
    REQUIRE_EQUAL(AG_SPRITE_SLOT(heir), AG_SPRITE_SLOT(doomed));
    REQUIRE_OK(ag_atlas_wait(r.atlas, serial, AG_FOREVER));
    rig_finish(&r);
}

int test_atlas_waiting(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(space_that_only_a_holder_keeps_is_refused_or_awaited_as_asked),
        cmocka_unit_test(remove_never_waits_behind_a_wait_for_room),
        cmocka_unit_test(growing_page_does_not_shrink_while_a_change_waits_for_room),
        cmocka_unit_test(group_that_can_never_fit_waits_without_churn_and_fails_once_alone),
        cmocka_unit_test(flush_names_a_waiting_group_that_a_remove_cut_short),
        cmocka_unit_test(add_does_not_wait_behind_the_last_sprite_of_its_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
