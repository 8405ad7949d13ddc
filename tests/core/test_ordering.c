/* Changes that meet each other, or a move, on one sprite. */
#include "groups.h"
#include "stage.h"

static void only_the_newest_update_waits_behind_an_upload(void **state)
{
    atlas_stage *stage = *state;
    ag_atlas *atlas = stage_open(stage);
    change added = stage_add(stage, 8, 8, 0);
    change skipped = stage_update(stage, added.sprite, 9, 9);
    change newest = stage_update(stage, added.sprite, 10, 10);
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_ok(stage_outcome(stage, added));
    assert_status(stage_outcome(stage, skipped), AG_SUPERSEDED);
    assert_int_equal(stage_locate(stage, added.sprite).user_data, newest.image);
    assert_int_equal(mock_get_stats(stage->mock).uploads, 2);
}

static void changes_behind_a_failed_add_end_too(void **state)
{
    atlas_stage *stage = *state;
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 8, 8);
    change added = stage_add(stage, 8, 8, 0), updated = stage_update(stage, added.sprite, 4, 4);
    change pinned = {0}, removed = {0};
    assert_ok(ag_atlas_pin(atlas, added.sprite, true, &pinned.serial));
    assert_ok(ag_atlas_remove(atlas, added.sprite, &removed.serial));
    mock_set_on_drain(stage->mock, MOCK_FAIL);
    assert_status(ag_atlas_flush(atlas, NULL, NULL), AG_COPY_FAILED);
    assert_status(stage_outcome(stage, updated), AG_STALE_HANDLE);
    assert_status(stage_outcome(stage, pinned), AG_STALE_HANDLE);
    assert_ok(stage_outcome(stage, removed));
}

static void a_remove_does_not_wait_for_room(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 64, 64);
    change waiting = stage_add(stage, 8, 8, AG_SPRITE_WAIT_FOR_ROOM);
    assert_status(ag_atlas_flush(atlas, NULL, NULL), AG_PENDING);
    assert_ok(ag_atlas_remove(atlas, waiting.sprite, NULL));
    assert_ok(ag_atlas_step(atlas));
    assert_status(stage_outcome(stage, waiting), AG_SUPERSEDED);
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
}

static void a_group_of_removes_does_not_wait_for_room(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    ag_sprite small = stage_show(stage, 8, 8);
    change waiting = stage_add(stage, 64, 64, AG_SPRITE_WAIT_FOR_ROOM);
    ag_change removes[] = {{.sprite = small}, {.sprite = waiting.sprite}};
    assert_ok(ag_atlas_apply(atlas, removes, COUNT_OF(removes), NULL));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_status(stage_outcome(stage, waiting), AG_SUPERSEDED);
}

static void a_new_sprite_does_not_wait_behind_its_slots_last_tenant(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 48, 48);
    change refused = stage_add(stage, 64, 64, 0);
    change waiting = stage_add(stage, 64, 64, AG_SPRITE_WAIT_FOR_ROOM);
    ag_sprite_desc blank = {.struct_size = sizeof blank};
    ag_change updates[] = {{refused.sprite, &blank}, {waiting.sprite, &blank}};
    assert_ok(ag_atlas_apply(atlas, updates, COUNT_OF(updates), NULL));
    assert_ok(ag_atlas_step(atlas));

    change fits = stage_add(stage, 8, 8, 0);
    assert_int_equal(AG_SPRITE_SLOT(fits.sprite), AG_SPRITE_SLOT(refused.sprite));
    ag_atlas_flush(atlas, NULL, NULL);
    assert_ok(stage_outcome(stage, fits));
}

static void a_keyed_add_brings_back_a_lost_sprite(void **state)
{
    atlas_stage *stage = *state;
    ag_atlas *atlas = stage_open(stage);
    ag_sprite_desc *glyph = image_create(AG_FORMAT_RGBA8, 1, 8, 8, 1);
    glyph->key = "g";
    glyph->key_size = 1;
    ag_sprite before, after;
    assert_ok(ag_atlas_add(atlas, glyph, &before, NULL));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    mock_lose_device(stage->mock);
    assert_ok(ag_atlas_recover(atlas, mock_seam(stage->mock)));

    assert_ok(ag_atlas_add(atlas, glyph, &after, NULL));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_int_equal(after.bits, before.bits);
    assert_int_equal(stage_locate(stage, after).flags, AG_LOCATION_VISIBLE);
    image_free(glyph);
}

static void sum_removed_user_data(void *user, const ag_event *event)
{
    if (event->kind == AG_EVENT_REMOVED)
        *(uint64_t *)user += event->location.user_data;
}

static void lost_sprites_keep_their_user_data_whether_shown_or_not(void **state)
{
    atlas_stage *stage = *state;
    uint64_t sum = 0;
    stage->desc.user = &sum;
    stage->desc.observe = sum_removed_user_data;
    ag_atlas *atlas = stage_open(stage);
    change shown = stage_add(stage, 8, 8, 0);
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    change unseen = stage_add(stage, 8, 8, 0);
    mock_lose_device(stage->mock);
    assert_ok(ag_atlas_recover(atlas, mock_seam(stage->mock)));

    assert_ok(ag_atlas_remove(atlas, shown.sprite, NULL));
    assert_ok(ag_atlas_remove(atlas, unseen.sprite, NULL));
    assert_ok(ag_atlas_step(atlas));
    assert_int_equal(sum, shown.image + unseen.image);
}

static void an_eviction_short_of_memory_is_not_taken_back(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    change victim = stage_add(stage, 64, 64, AG_SPRITE_EVICTABLE);
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    ag_atlas_tick(atlas);
    ag_atlas_tick(atlas);
    counting_allocator_fail_from(&stage->allocator, 2); /* the first is for choosing it */
    assert_ok(ag_atlas_step(atlas));
    assert_true(counting_allocator_stop_failing(&stage->allocator));
    assert_status(ag_atlas_touch(atlas, victim.sprite), AG_STALE_HANDLE);
    assert_ok(ag_atlas_step(atlas));
    assert_int_equal(stage_stats(stage).sprites_evicted, 1);
}

/* Leaves two sprites on a page of their own, with their moves to the other page taken and held. */
static void begin_two_moves(atlas_stage *stage, ag_sprite moving[2])
{
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 64, 32);
    ag_sprite filler = stage_show(stage, 64, 32);
    moving[0] = stage_show(stage, 8, 8);
    moving[1] = stage_show(stage, 8, 8);
    assert_ok(ag_atlas_remove(atlas, filler, NULL));
    assert_ok(ag_atlas_step(atlas));
    assert_ok(ag_atlas_reclaim(atlas));
    assert_ok(ag_atlas_compact(atlas, NULL));
    assert_ok(ag_atlas_step(atlas));
    mock_take(stage->mock, MOCK_HOLD);
    assert_int_equal(mock_get_stats(stage->mock).copies, 2);
}

static void finish_moves(atlas_stage *stage, ag_sprite moved)
{
    uint32_t page = stage_locate(stage, moved).page_id;
    assert_ok(ag_atlas_flush(stage->atlas, NULL, NULL));
    mock_settle_all(stage->mock, MOCK_FINISH);
    assert_ok(ag_atlas_step(stage->atlas));
    assert_int_not_equal(stage_locate(stage, moved).page_id, page);
    assert_int_equal(stage_stats(stage).sprites_moved, 1);
}

static void a_sprite_removed_during_its_move_stays_removed(void **state)
{
    atlas_stage *stage = *state;
    ag_sprite moving[2];
    begin_two_moves(stage, moving);
    assert_ok(ag_atlas_remove(stage->atlas, moving[0], NULL));
    finish_moves(stage, moving[1]);
    assert_int_equal(stage_locate(stage, moving[0]).flags, AG_LOCATION_GONE);
}

static void a_sprite_updated_during_its_move_shows_the_update(void **state)
{
    atlas_stage *stage = *state;
    ag_sprite moving[2];
    begin_two_moves(stage, moving);
    change updated = stage_update(stage, moving[0], 4, 4);
    finish_moves(stage, moving[1]);
    assert_int_equal(stage_locate(stage, moving[0]).user_data, updated.image);
}

static void a_sprite_pinned_during_its_move_stays(void **state)
{
    atlas_stage *stage = *state;
    ag_sprite moving[2];
    begin_two_moves(stage, moving);
    uint32_t page = stage_locate(stage, moving[0]).page_id;
    assert_ok(ag_atlas_pin(stage->atlas, moving[0], true, NULL));
    finish_moves(stage, moving[1]);
    assert_int_equal(stage_locate(stage, moving[0]).page_id, page);
}

int run_ordering(void)
{
    const struct CMUnitTest ordering[] = {
        STAGE_TEST(only_the_newest_update_waits_behind_an_upload),
        STAGE_TEST(changes_behind_a_failed_add_end_too),
        STAGE_TEST(a_remove_does_not_wait_for_room),
        STAGE_TEST(a_group_of_removes_does_not_wait_for_room),
        STAGE_TEST(a_new_sprite_does_not_wait_behind_its_slots_last_tenant),
        STAGE_TEST(a_keyed_add_brings_back_a_lost_sprite),
        STAGE_TEST(lost_sprites_keep_their_user_data_whether_shown_or_not),
        STAGE_TEST(an_eviction_short_of_memory_is_not_taken_back),
        STAGE_TEST(a_sprite_removed_during_its_move_stays_removed),
        STAGE_TEST(a_sprite_updated_during_its_move_shows_the_update),
        STAGE_TEST(a_sprite_pinned_during_its_move_stays),
    };
    return cmocka_run_group_tests(ordering, NULL, NULL);
}
