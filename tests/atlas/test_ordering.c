/* Changes that meet each other, or a move, on one sprite. */
#include "support/testing.h"

HOST_TEST(only_the_newest_update_waits_behind_an_upload)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    host_change added = host_try_add(h, 8, 8, 0);
    host_change skipped = host_try_update(h, added.sprite, 9, 9);
    host_change newest = host_try_update(h, added.sprite, 10, 10);
    assert_ok(host_flush(h));
    assert_ok(host_outcome(h, added.serial));
    assert_status(host_outcome(h, skipped.serial), AG_SUPERSEDED);
    assert_int_equal(host_locate(h, added.sprite).user_data, newest.name);
    assert_int_equal(mock_get_stats(h->mock).uploads, 2);
}

HOST_TEST(changes_behind_a_failed_add_end_too)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    host_show(h, 8, 8);
    host_change added = host_try_add(h, 8, 8, 0), updated = host_try_update(h, added.sprite, 4, 4);
    host_change pinned = {0}, removed = {0};
    assert_ok(ag_atlas_pin(h->atlas, added.sprite, true, &pinned.serial));
    assert_ok(ag_atlas_remove(h->atlas, added.sprite, &removed.serial));
    mock_set_on_drain(h->mock, MOCK_FAIL);
    assert_status(host_flush(h), AG_COPY_FAILED);
    assert_status(host_outcome(h, updated.serial), AG_STALE_HANDLE);
    assert_status(host_outcome(h, pinned.serial), AG_STALE_HANDLE);
    assert_ok(host_outcome(h, removed.serial));
}

HOST_TEST(a_remove_does_not_wait_for_room)
{
    host_start_tiny(h, 0);
    host_show(h, 64, 64);
    host_change waiting = host_try_add(h, 8, 8, AG_SPRITE_WAIT_FOR_ROOM);
    assert_status(host_flush(h), AG_PENDING);
    assert_ok(ag_atlas_remove(h->atlas, waiting.sprite, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    assert_status(host_outcome(h, waiting.serial), AG_SUPERSEDED);
    assert_ok(host_flush(h));
}

HOST_TEST(a_group_of_removes_does_not_wait_for_room)
{
    host_start_tiny(h, 0);
    ag_sprite small = host_show(h, 8, 8);
    host_change waiting = host_try_add(h, 64, 64, AG_SPRITE_WAIT_FOR_ROOM);
    ag_change removes[] = {{.sprite = small}, {.sprite = waiting.sprite}};
    assert_ok(ag_atlas_apply(h->atlas, removes, COUNT_OF(removes), NULL));
    assert_ok(host_flush(h));
    assert_status(host_outcome(h, waiting.serial), AG_SUPERSEDED);
}

HOST_TEST(a_new_sprite_does_not_wait_behind_the_last_one_in_its_slot)
{
    host_start_tiny(h, 0);
    host_show(h, 48, 48);
    host_change refused = host_try_add(h, 64, 64, 0);
    host_change waiting = host_try_add(h, 64, 64, AG_SPRITE_WAIT_FOR_ROOM);
    ag_sprite_desc blank = {.struct_size = sizeof blank};
    ag_change updates[] = {{refused.sprite, &blank}, {waiting.sprite, &blank}};
    assert_ok(ag_atlas_apply(h->atlas, updates, COUNT_OF(updates), NULL));
    assert_ok(ag_atlas_step(h->atlas));

    host_change fits = host_try_add(h, 8, 8, 0);
    assert_int_equal(AG_SPRITE_SLOT(fits.sprite), AG_SPRITE_SLOT(refused.sprite));
    host_flush(h);
    assert_ok(host_outcome(h, fits.serial));
}

HOST_TEST(a_keyed_add_brings_back_a_lost_sprite)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    ag_sprite before = host_add_keyed(h, "g", 8, 8, 0);
    assert_ok(host_flush(h));
    mock_lose_device(h->mock);
    assert_ok(ag_atlas_recover(h->atlas, mock_seam(h->mock)));

    ag_sprite after = host_add_keyed(h, "g", 8, 8, 0);
    assert_ok(host_flush(h));
    assert_int_equal(after.bits, before.bits);
    assert_int_equal(host_locate(h, after).flags, AG_LOCATION_VISIBLE);
}

static void sum_removed_user_data(void *user, const ag_event *event)
{
    if (event->kind == AG_EVENT_REMOVED)
        *(uint64_t *)user += event->location.user_data;
}

HOST_TEST(lost_sprites_keep_their_user_data_whether_shown_or_not)
{
    uint64_t sum = 0;
    HOST_START(h, .page_width = 64, .user = &sum, .observe = sum_removed_user_data);
    host_change shown = host_try_add(h, 8, 8, 0);
    assert_ok(host_flush(h));
    host_change unseen = host_try_add(h, 8, 8, 0);
    mock_lose_device(h->mock);
    assert_ok(ag_atlas_recover(h->atlas, mock_seam(h->mock)));

    assert_ok(ag_atlas_remove(h->atlas, shown.sprite, NULL));
    assert_ok(ag_atlas_remove(h->atlas, unseen.sprite, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_equal(sum, shown.name + unseen.name);
}

HOST_TEST(an_eviction_short_of_memory_is_not_taken_back)
{
    size_t cut_short = 0;
    for (size_t nth = 1, failed = true; failed; nth++) {
        host_start_tiny(h, 0);
        host_change victim = host_try_add(h, 64, 64, AG_SPRITE_EVICTABLE);
        assert_ok(host_flush(h));
        ag_atlas_tick(h->atlas);
        ag_atlas_tick(h->atlas);
        counting_allocator_fail_from(&h->allocator, nth);
        assert_ok(ag_atlas_step(h->atlas));
        failed = counting_allocator_stop_failing(&h->allocator);
        if (ag_atlas_touch(h->atlas, victim.sprite) != AG_STALE_HANDLE)
            continue;
        cut_short += !host_stats(h).sprites_evicted;
        assert_ok(ag_atlas_step(h->atlas));
        assert_int_equal(host_stats(h).sprites_evicted, 1);
    }
    assert_true(cut_short > 0);
}

/* Leaves two sprites on a page of their own, with their moves to the other page taken and held. */
static void begin_two_moves(host *h, ag_sprite moving[2])
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    host_show(h, 64, 32);
    ag_sprite filler = host_show(h, 64, 32);
    moving[0] = host_show(h, 8, 8);
    moving[1] = host_show(h, 8, 8);
    assert_ok(ag_atlas_remove(h->atlas, filler, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    assert_ok(ag_atlas_reclaim(h->atlas));
    assert_ok(ag_atlas_compact(h->atlas, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    mock_take(h->mock, MOCK_HOLD);
    assert_int_equal(mock_get_stats(h->mock).copies, 2);
}

static void finish_moves(host *h, ag_sprite moved)
{
    uint32_t page = host_locate(h, moved).page_id;
    assert_ok(host_flush(h));
    mock_settle_all(h->mock, MOCK_FINISH);
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_not_equal(host_locate(h, moved).page_id, page);
    assert_int_equal(host_stats(h).sprites_moved, 1);
}

HOST_TEST(a_sprite_removed_during_its_move_stays_removed)
{
    ag_sprite moving[2];
    begin_two_moves(h, moving);
    assert_ok(ag_atlas_remove(h->atlas, moving[0], NULL));
    finish_moves(h, moving[1]);
    assert_int_equal(host_locate(h, moving[0]).flags, AG_LOCATION_GONE);
}

HOST_TEST(a_sprite_updated_during_its_move_shows_the_update)
{
    ag_sprite moving[2];
    begin_two_moves(h, moving);
    host_change updated = host_try_update(h, moving[0], 4, 4);
    finish_moves(h, moving[1]);
    assert_int_equal(host_locate(h, moving[0]).user_data, updated.name);
}

HOST_TEST(a_sprite_pinned_during_its_move_stays)
{
    ag_sprite moving[2];
    begin_two_moves(h, moving);
    uint32_t page = host_locate(h, moving[0]).page_id;
    assert_ok(ag_atlas_pin(h->atlas, moving[0], true, NULL));
    finish_moves(h, moving[1]);
    assert_int_equal(host_locate(h, moving[0]).page_id, page);
}
