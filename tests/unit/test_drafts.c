/* A ticket's snapshot is drafted when it begins. Whatever happens next, the right one appears. */
#include "mapping/tree.h"
#include "support/testing.h"

/* `near` has the draft. `far` is in a second branch, so its ticket makes all snapshots larger. */
typedef struct rivals {
    ag_gate *gate;
    ag_sprite near, far;
    ag_ticket near_ticket, far_ticket;
} rivals;

static ag_ticket begin_upload(ag_gate *gate, ag_sprite sprite)
{
    ag_entry without_area = {.sprite = sprite, .kind = AG_ENTRY_UPLOAD};
    ag_ticket ticket;
    assert_ok(ag_gate_begin(gate, &without_area, 1, &ticket));
    return ticket;
}

static rivals begin_both(void)
{
    rivals both;
    assert_ok(ag_gate_create(NULL, &both.gate));
    assert_ok(ag_gate_make_sprite(both.gate, &both.near));
    for (int made = 0; made < AG_BRANCH_SLOTS; made++)
        assert_ok(ag_gate_make_sprite(both.gate, &both.far));
    both.near_ticket = begin_upload(both.gate, both.near);
    both.far_ticket = begin_upload(both.gate, both.far);
    return both;
}

static void expect_shown(const rivals *both, bool near, bool far)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_gate_mapping(both->gate));
    assert_int_equal(ag_snapshot_lookup(snapshot, both->near, &location) == AG_OK, near);
    assert_int_equal(ag_snapshot_lookup(snapshot, both->far, &location) == AG_OK, far);
    assert_int_equal(ag_snapshot_epoch(snapshot), near + far);
    ag_snapshot_release(snapshot);
    ag_gate_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_gate_get_stats(both->gate, &stats));
    assert_int_equal(stats.sprites, near + far);
}

TEST(neither_commit_loses_the_other_in_either_order)
{
    for (int overtaken = 0; overtaken < 2; overtaken++) {
        rivals both = begin_both();
        ag_ticket tickets[] = {both.near_ticket, both.far_ticket};
        assert_ok(ag_gate_try_commit(both.gate, tickets[overtaken]));
        expect_shown(&both, !overtaken, overtaken);
        assert_ok(ag_gate_try_commit(both.gate, tickets[!overtaken]));
        expect_shown(&both, true, true);
        assert_ok(ag_gate_destroy(both.gate));
    }
}

TEST(a_draft_that_is_aborted_or_left_pending_shows_nothing)
{
    rivals both = begin_both();
    assert_ok(ag_gate_abort(both.gate, both.near_ticket));
    assert_ok(ag_gate_try_commit(both.gate, both.far_ticket));
    begin_upload(both.gate, both.near);
    expect_shown(&both, false, true);
    assert_ok(ag_gate_destroy(both.gate));
}
