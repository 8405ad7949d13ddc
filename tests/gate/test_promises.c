/* One test or more for each promise of docs/promises.md, in its order. */
#include "support/testing.h"

static ag_location locate_in(const ag_snapshot *snapshot, ag_sprite sprite)
{
    ag_location location;
    assert_ok(ag_snapshot_lookup(snapshot, sprite, &location));
    return location;
}

GATE_TEST(pixels_come_before_the_mapping)
{
    ag_ticket moves = gate_begin_both(g, 128, 0);
    assert_ok(ag_gate_report(g->gate, moves, g->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(g->gate, moves, g->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(g->gate, moves, g->effect, AG_REPORT_ORDERED));
    assert_status(ag_gate_try_commit(g->gate, moves), AG_INCOMPLETE);
    assert_int_equal(gate_stats(g).epoch, 1);

    ag_ticket upload = gate_begin(g, gate_upload(g, g->hero, (ag_rect){0, 128, 8, 8}));
    assert_status(ag_gate_try_commit(g->gate, upload), AG_INCOMPLETE);
    assert_ok(ag_gate_report(g->gate, upload, g->hero, AG_REPORT_ORDERED));
    assert_ok(ag_gate_try_commit(g->gate, upload));
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 128);
}

GATE_TEST(a_reader_sees_a_whole_ticket_or_none_of_it)
{
    ag_page other;
    assert_ok(ag_gate_open_page(g->gate, 128, 64, &other));
    ag_entry plan[] = {gate_move(g, g->hero, 128, 0), gate_move(g, g->effect, 32, 16)};
    plan[1].to_page = other.id;
    ag_ticket ticket;
    assert_ok(ag_gate_begin(g->gate, plan, COUNT_OF(plan), &ticket));
    const ag_snapshot *before = ag_snapshot_acquire(g->mapping);
    gate_finish(g, ticket);

    REQUIRE_AT(locate_in(before, g->hero), 0, 0);
    assert_int_equal(locate_in(before, g->effect).page_id, g->page.id);
    ag_snapshot_release(before);
    assert_int_equal(gate_stats(g).epoch, 2);
    REQUIRE_AT(locate(g->mapping, g->hero), 128, 0);
    ag_location effect = locate(g->mapping, g->effect);
    assert_int_equal(effect.page_id, other.id);
    assert_true(effect.u0 == 0.25f && effect.v0 == 0.25f && effect.u1 == 0.5f &&
                effect.v1 == 0.75f);
}

GATE_TEST(stale_reports_advance_nothing)
{
    ag_ticket committed = gate_begin(g, gate_move(g, g->hero, 0, 64));
    gate_finish(g, committed);
    ag_ticket aborted = gate_begin(g, gate_move(g, g->hero, 64, 64));
    assert_ok(ag_gate_abort(g->gate, aborted));
    ag_ticket superseded = gate_begin(g, gate_move(g, g->hero, 128, 64));
    ag_ticket pending = gate_begin(g, gate_move(g, g->hero, 192, 64));

    ag_ticket foreign = {pending.bits ^ UINT64_C(1) << 63}, future = {pending.bits + 16};
    ag_ticket stale[] = {committed, aborted, superseded, foreign, future, {0}};
    for (size_t at = 0; at < COUNT_OF(stale); at++) {
        assert_status(ag_gate_report(g->gate, stale[at], g->hero, AG_REPORT_FINISHED),
                      AG_STALE_TICKET);
        assert_status(ag_gate_try_commit(g->gate, stale[at]), AG_STALE_TICKET);
    }
    assert_status(ag_gate_report(g->gate, pending, g->effect, AG_REPORT_FINISHED), AG_STALE_HANDLE);
    assert_status(ag_gate_try_commit(g->gate, pending), AG_INCOMPLETE);
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 64);
}

GATE_TEST(failure_keeps_the_old_mapping)
{
    ag_ticket ticket = gate_begin_both(g, 128, 0);
    assert_ok(ag_gate_report(g->gate, ticket, g->hero, AG_REPORT_FAILED));
    assert_status(ag_gate_report(g->gate, ticket, g->effect, AG_REPORT_FINISHED), AG_STALE_TICKET);
    assert_status(ag_gate_try_commit(g->gate, ticket), AG_COPY_FAILED);
    assert_int_equal(gate_stats(g).epoch, 1);
    assert_int_equal(gate_take_freed(g), HERO_AREA + EFFECT_AREA);
    gate_finish(g, gate_begin_both(g, 128, 0));
}

GATE_TEST(no_reuse_before_a_grace_period)
{
    const ag_snapshot *section = ag_read_begin(g->mapping);
    gate_finish(g, gate_begin_both(g, 128, 0));
    uint64_t freed = gate_take_freed(g);
    ag_status reclaimed = ag_gate_reclaim(g->gate);
    ag_read_end(section);
    assert_int_equal(freed, 0);
    assert_status(reclaimed, AG_WOULD_DEADLOCK);
    assert_int_equal(gate_reclaim(g), HERO_AREA + EFFECT_AREA);
}

GATE_TEST(no_reuse_while_an_older_snapshot_shows_it)
{
    const ag_snapshot *held = ag_snapshot_acquire(g->mapping);
    gate_finish(g, gate_begin(g, gate_move(g, g->effect, 128, 0)));
    gate_finish(g, gate_begin(g, gate_move(g, g->hero, 0, 128)));
    assert_int_equal(gate_reclaim(g), 0);
    ag_entry onto_hero = gate_move(g, g->effect, 32, 32);
    assert_status(ag_gate_begin(g->gate, &onto_hero, 1, &(ag_ticket){0}), AG_OVERLAP);
    REQUIRE_AT(locate_in(held, g->hero), 0, 0);

    ag_snapshot_release(held);
    assert_int_equal(gate_take_freed(g), HERO_AREA + EFFECT_AREA);
    gate_finish(g, gate_begin(g, onto_hero));
}

GATE_TEST(no_reuse_while_a_copy_can_land)
{
    ag_ticket dead = gate_begin(g, gate_move(g, g->hero, 128, 0));
    assert_ok(ag_gate_abort(g->gate, dead));
    assert_ok(ag_gate_adopt(g->gate, &(ag_entry){g->hero, .kind = AG_ENTRY_REMOVE}, 1));
    assert_int_equal(gate_reclaim(g), 0);
    assert_int_equal(gate_stats(g).reserved_area, 2 * HERO_AREA);
    assert_status(ag_gate_report(g->gate, dead, g->hero, AG_REPORT_FINISHED), AG_STALE_TICKET);
    assert_int_equal(gate_take_freed(g), 2 * HERO_AREA);
}

GATE_TEST(a_remove_wins_over_a_move)
{
    ag_ticket moves = gate_begin_both(g, 128, 0);
    gate_finish(g, gate_begin(g, (ag_entry){g->hero, .kind = AG_ENTRY_REMOVE}));
    gate_finish(g, moves);
    assert_int_equal(locate(g->mapping, g->hero).flags, AG_LOCATION_GONE);
    REQUIRE_AT(locate(g->mapping, g->effect), 192, 0);
    assert_int_equal(gate_reclaim(g), 2 * HERO_AREA + EFFECT_AREA);
    assert_int_equal(gate_stats(g).live_area, EFFECT_AREA);
}

GATE_TEST(an_update_wins_over_a_move)
{
    ag_ticket moves = gate_begin_both(g, 128, 0);
    gate_finish(g, gate_begin(g, gate_upload(g, g->hero, (ag_rect){0, 128, 16, 16})));
    gate_finish(g, moves);
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 128);
    REQUIRE_AT(locate(g->mapping, g->effect), 192, 0);
}

GATE_TEST(readers_allocate_nothing_and_hold_up_nothing)
{
    size_t attempts = g->allocator.attempts;
    const ag_snapshot *held = ag_snapshot_acquire(g->mapping);
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 0);
    assert_int_equal(g->allocator.attempts, attempts);

    for (uint32_t move = 0; move < 100; move++) {
        gate_finish(g, gate_begin(g, gate_move(g, g->hero, move % 2 * 64, 128)));
        assert_int_equal(gate_reclaim(g), move ? HERO_AREA : 0);
    }
    assert_int_equal(gate_stats(g).waiting_area, HERO_AREA);
    REQUIRE_AT(locate_in(held, g->hero), 0, 0);
    ag_snapshot_release(held);
}

GATE_TEST(a_refused_plan_changes_nothing)
{
    ag_ticket earlier = gate_begin_both(g, 128, 0), ticket;
    ag_entry plan[] = {gate_move(g, g->hero, 0, 128), gate_move(g, g->effect, 32, 160)};
    assert_status(ag_gate_begin(g->gate, plan, 2, &ticket), AG_OVERLAP);
    plan[1].to.x = 64;
    counting_allocator_fail_from(&g->allocator, 1);
    assert_status(ag_gate_begin(g->gate, plan, 2, &ticket), AG_OUT_OF_MEMORY);
    assert_int_equal(gate_stats(g).reserved_area, HERO_AREA + EFFECT_AREA);

    /* Still pending, and it commits although nothing can be allocated. */
    gate_finish(g, earlier);
    REQUIRE_AT(locate(g->mapping, g->hero), 128, 0);
}
