/* Changes that become visible in one commit, or fail together. */
#include "support/testing.h"

enum { ADDED, UPDATED, REMOVED, CHANGES };

/* One change of each kind. */
typedef struct group {
    ag_change changes[CHANGES];
    uint64_t old_name, new_name;
    ag_serial serial;
} group;

static group prepare(host *h)
{
    group g = {.changes = {[UPDATED] = {host_add(h, 8, 8, 0), NULL}}};
    g.changes[REMOVED].sprite = host_add_keyed(h, "removed", 8, 8, 0);
    host_frames(h, 1);
    g.old_name = host_locate(h, g.changes[UPDATED].sprite).user_data;
    return g;
}

static ag_status apply(host *h, group *g, uint32_t added_side, uint32_t flags)
{
    ag_sprite_desc *added = host_image(h, added_side, added_side, flags);
    ag_sprite_desc *updated = host_image(h, 16, 16, 0);
    added->key = "added";
    added->key_size = strlen(added->key);
    g->changes[ADDED] = (ag_change){.desc = added};
    g->changes[UPDATED].desc = updated;
    g->new_name = updated->user_data;
    ag_status status = ag_atlas_apply(h->atlas, g->changes, CHANGES, &g->serial);
    image_free(added);
    image_free(updated);
    return status;
}

static void assert_applied(const host *h, const group *g, bool applied)
{
    assert_int_equal(host_shows(h, g->changes[ADDED].sprite), applied);
    assert_int_equal(host_locate(h, g->changes[UPDATED].sprite).user_data,
                     applied ? g->new_name : g->old_name);
    assert_int_equal(host_shows(h, g->changes[REMOVED].sprite), !applied);
}

static void assert_undone(host *h, const group *g)
{
    assert_applied(h, g, false);
    ag_sprite found;
    assert_status(ag_atlas_find(h->atlas, "added", 5, &found), AG_NOT_FOUND);
    assert_ok(ag_atlas_find(h->atlas, "removed", 7, &found));
    assert_ok(ag_atlas_sprite_status(h->atlas, g->changes[REMOVED].sprite));
}

HOST_TEST(a_group_shows_in_one_commit_after_its_last_batch, .gpu.batch_bytes = 16 * 16 * 4)
{
    host_start_tiny(h, AG_ATLAS_NO_COMPACTION);
    group g = prepare(h);
    uint64_t commits = host_stats(h).commits;
    assert_ok(apply(h, &g, 16, 0));
    assert_ok(ag_atlas_step(h->atlas));
    mock_take(h->mock, MOCK_HOLD);
    mock_batch batches[2];
    assert_int_equal(mock_unfinished(h->mock, batches, 2), 2);
    for (int i = 1; i >= 0; i--) {
        assert_applied(h, &g, false);
        assert_true(mock_settle(h->mock, batches[i].id, MOCK_FINISH));
        assert_ok(ag_atlas_step(h->atlas));
    }
    assert_applied(h, &g, true);
    assert_ok(host_outcome(h, g.serial));
    assert_int_equal(host_stats(h).commits, commits + 1);
    host_frames(h, 1);
}

HOST_TEST(a_group_fails_whole_when_one_sprite_has_no_room)
{
    host_start_tiny(h, 0);
    group g = prepare(h);
    assert_ok(apply(h, &g, 64, 0));
    assert_status(host_frame(h), AG_FULL);
    assert_status(host_outcome(h, g.serial), AG_FULL);
    assert_undone(h, &g);
    assert_ok(apply(h, &g, 8, 0));
    host_frames(h, 1);
    assert_applied(h, &g, true);
}

HOST_TEST(a_group_fails_whole_when_one_copy_does, .gpu.batch_bytes = 1)
{
    host_start_tiny(h, 0);
    group g = prepare(h);
    assert_ok(apply(h, &g, 16, 0));
    assert_ok(ag_atlas_step(h->atlas));
    mock_take(h->mock, MOCK_HOLD);
    mock_batch first;
    mock_unfinished(h->mock, &first, 1);
    assert_true(mock_settle(h->mock, first.id, MOCK_FINISH));
    assert_true(mock_settle_all(h->mock, MOCK_FAIL) > 0);
    assert_status(host_frame(h), AG_COPY_FAILED);
    assert_undone(h, &g);
    host_end_frames(h);
    assert_int_equal(host_stats(h).free_area, 64 * 64 - 2 * 8 * 8);
}

HOST_TEST(a_group_waits_for_room_as_one)
{
    host_start_tiny(h, 0);
    group g = prepare(h);
    ag_sprite in_the_way = host_add(h, 48, 48, 0);
    host_frames(h, 1);
    assert_ok(apply(h, &g, 32, AG_SPRITE_WAIT_FOR_ROOM));
    for (int round = 0; round < 5; round++)
        assert_status(host_frame(h), AG_PENDING);
    assert_applied(h, &g, false);
    host_remove(h, in_the_way);
    host_frames_while_pending(h, 20);
    assert_applied(h, &g, true);
}

HOST_TEST(a_group_can_hand_a_key_to_a_new_sprite)
{
    for (int fails = 0; fails < 2; fails++) {
        host_start_tiny(h, 0);
        ag_sprite old = host_add_keyed(h, "a", 8, 8, 0), found;
        host_frames(h, 1);
        ag_sprite_desc *desc = host_image(h, fails ? 64 : 8, 64, 0);
        desc->key = "a";
        desc->key_size = 1;
        ag_change changes[] = {{.sprite = old}, {.desc = desc}};
        assert_ok(ag_atlas_apply(h->atlas, changes, 2, NULL));
        image_free(desc);
        assert_int_not_equal(changes[1].sprite.bits, old.bits);
        assert_status(host_frame(h), fails ? AG_FULL : AG_OK);
        assert_ok(ag_atlas_find(h->atlas, "a", 1, &found));
        assert_int_equal(found.bits, changes[!fails].sprite.bits);
        assert_true(host_shows(h, found));
    }
}

HOST_TEST(a_refused_group_changes_nothing)
{
    host_start_tiny(h, 0);
    group g = prepare(h);
    assert_status(ag_atlas_apply(h->atlas, g.changes, 0, NULL), AG_EMPTY_PLAN);
    assert_status(apply(h, &g, 65, 0), AG_TOO_LARGE);
    group twice = g;
    twice.changes[UPDATED].sprite = g.changes[REMOVED].sprite;
    assert_status(apply(h, &twice, 8, 0), AG_DUPLICATE);
    group stale = g;
    stale.changes[UPDATED].sprite = host_add(h, 8, 8, 0);
    host_remove(h, stale.changes[UPDATED].sprite);
    assert_status(apply(h, &stale, 8, 0), AG_STALE_HANDLE);
    host_frame(h);
    assert_undone(h, &g);
}

HOST_TEST(a_group_is_whole_or_nothing_when_any_allocation_fails)
{
    bool failed = true;
    for (size_t nth = 1; failed; nth++) {
        host_start_tiny(h, 0);
        group g = prepare(h);
        counting_allocator_fail_nth(&h->allocator, nth);
        ag_status status = apply(h, &g, 16, 0);
        host_frame(h);
        failed = counting_allocator_stop_failing(&h->allocator);
        host_frame(h);
        if (status == AG_OK)
            status = host_outcome(h, g.serial);
        if (status == AG_OK) {
            assert_applied(h, &g, true);
        } else {
            assert_status(status, failed ? AG_OUT_OF_MEMORY : AG_OK);
            assert_undone(h, &g);
        }
    }
}
