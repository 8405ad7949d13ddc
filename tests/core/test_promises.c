/* One test or more for each promise of docs/promises.md, in its order. */
#include "duo.h"
#include "groups.h"

static ag_location locate_in(const ag_snapshot *snapshot, ag_sprite sprite)
{
    ag_location location;
    assert_ok(ag_snapshot_lookup(snapshot, sprite, &location));
    return location;
}

static void pixels_come_before_the_mapping(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket moves = duo_begin_both(duo, 128, 0);
    assert_ok(ag_gate_report(duo->gate, moves, duo->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(duo->gate, moves, duo->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(duo->gate, moves, duo->effect, AG_REPORT_ORDERED));
    assert_status(ag_gate_try_commit(duo->gate, moves), AG_INCOMPLETE);
    assert_int_equal(duo_stats(duo).epoch, 1);

    ag_ticket upload = duo_begin(duo, duo_upload(duo, duo->hero, (ag_rect){0, 128, 8, 8}));
    assert_status(ag_gate_try_commit(duo->gate, upload), AG_INCOMPLETE);
    assert_ok(ag_gate_report(duo->gate, upload, duo->hero, AG_REPORT_ORDERED));
    assert_ok(ag_gate_try_commit(duo->gate, upload));
    assert_at(duo_locate(duo, duo->hero), 0, 128);
}

static void a_reader_sees_a_whole_ticket_or_none_of_it(void **state)
{
    const gate_duo *duo = *state;
    ag_page other;
    assert_ok(ag_gate_open_page(duo->gate, 128, 64, &other));
    ag_entry plan[] = {duo_move(duo, duo->hero, 128, 0), duo_move(duo, duo->effect, 32, 16)};
    plan[1].to_page = other.id;
    ag_ticket ticket;
    assert_ok(ag_gate_begin(duo->gate, plan, COUNT_OF(plan), &ticket));
    const ag_snapshot *before = ag_snapshot_acquire(duo->mapping);
    duo_finish(duo, ticket);

    assert_at(locate_in(before, duo->hero), 0, 0);
    assert_int_equal(locate_in(before, duo->effect).page_id, duo->page.id);
    ag_snapshot_release(before);
    assert_int_equal(duo_stats(duo).epoch, 2);
    assert_at(duo_locate(duo, duo->hero), 128, 0);
    ag_location effect = duo_locate(duo, duo->effect);
    assert_int_equal(effect.page_id, other.id);
    assert_true(effect.u0 == 0.25f && effect.v0 == 0.25f && effect.u1 == 0.5f &&
                effect.v1 == 0.75f);
}

static void stale_reports_advance_nothing(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket committed = duo_begin(duo, duo_move(duo, duo->hero, 0, 64));
    duo_finish(duo, committed);
    ag_ticket aborted = duo_begin(duo, duo_move(duo, duo->hero, 64, 64));
    assert_ok(ag_gate_abort(duo->gate, aborted));
    ag_ticket superseded = duo_begin(duo, duo_move(duo, duo->hero, 128, 64));
    ag_ticket pending = duo_begin(duo, duo_move(duo, duo->hero, 192, 64));

    ag_ticket foreign = {pending.bits ^ UINT64_C(1) << 63}, future = {pending.bits + 16};
    ag_ticket stale[] = {committed, aborted, superseded, foreign, future, {0}};
    for (size_t at = 0; at < COUNT_OF(stale); at++) {
        assert_status(ag_gate_report(duo->gate, stale[at], duo->hero, AG_REPORT_FINISHED),
                      AG_STALE_TICKET);
        assert_status(ag_gate_try_commit(duo->gate, stale[at]), AG_STALE_TICKET);
    }
    assert_status(ag_gate_report(duo->gate, pending, duo->effect, AG_REPORT_FINISHED),
                  AG_STALE_HANDLE);
    assert_status(ag_gate_try_commit(duo->gate, pending), AG_INCOMPLETE);
    assert_at(duo_locate(duo, duo->hero), 0, 64);
}

static void failure_keeps_the_old_mapping(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket ticket = duo_begin_both(duo, 128, 0);
    assert_ok(ag_gate_report(duo->gate, ticket, duo->hero, AG_REPORT_FAILED));
    assert_status(ag_gate_report(duo->gate, ticket, duo->effect, AG_REPORT_FINISHED),
                  AG_STALE_TICKET);
    assert_status(ag_gate_try_commit(duo->gate, ticket), AG_COPY_FAILED);
    assert_int_equal(duo_stats(duo).epoch, 1);
    assert_int_equal(duo_take_freed(duo), HERO_AREA + EFFECT_AREA);
    duo_finish(duo, duo_begin_both(duo, 128, 0));
}

static void no_reuse_before_a_grace_period(void **state)
{
    const gate_duo *duo = *state;
    const ag_snapshot *section = ag_read_begin(duo->mapping);
    duo_finish(duo, duo_begin_both(duo, 128, 0));
    uint64_t freed = duo_take_freed(duo);
    ag_status reclaimed = ag_gate_reclaim(duo->gate);
    ag_read_end(section);
    assert_int_equal(freed, 0);
    assert_status(reclaimed, AG_WOULD_DEADLOCK);
    assert_int_equal(duo_reclaim(duo), HERO_AREA + EFFECT_AREA);
}

static void no_reuse_while_an_older_snapshot_shows_it(void **state)
{
    const gate_duo *duo = *state;
    const ag_snapshot *held = ag_snapshot_acquire(duo->mapping);
    duo_finish(duo, duo_begin(duo, duo_move(duo, duo->effect, 128, 0)));
    duo_finish(duo, duo_begin(duo, duo_move(duo, duo->hero, 0, 128)));
    assert_int_equal(duo_reclaim(duo), 0);
    ag_entry onto_hero = duo_move(duo, duo->effect, 32, 32);
    assert_status(ag_gate_begin(duo->gate, &onto_hero, 1, &(ag_ticket){0}), AG_OVERLAP);
    assert_at(locate_in(held, duo->hero), 0, 0);

    ag_snapshot_release(held);
    assert_int_equal(duo_take_freed(duo), HERO_AREA + EFFECT_AREA);
    duo_finish(duo, duo_begin(duo, onto_hero));
}

static void no_reuse_while_a_copy_can_land(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket dead = duo_begin(duo, duo_move(duo, duo->hero, 128, 0));
    assert_ok(ag_gate_abort(duo->gate, dead));
    assert_ok(ag_gate_adopt(duo->gate, &(ag_entry){duo->hero, .kind = AG_ENTRY_REMOVE}, 1));
    assert_int_equal(duo_reclaim(duo), 0);
    assert_int_equal(duo_stats(duo).reserved_area, 2 * HERO_AREA);
    assert_status(ag_gate_report(duo->gate, dead, duo->hero, AG_REPORT_FINISHED), AG_STALE_TICKET);
    assert_int_equal(duo_take_freed(duo), 2 * HERO_AREA);
}

static void a_remove_wins_over_a_move(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket moves = duo_begin_both(duo, 128, 0);
    duo_finish(duo, duo_begin(duo, (ag_entry){duo->hero, .kind = AG_ENTRY_REMOVE}));
    duo_finish(duo, moves);
    assert_int_equal(duo_locate(duo, duo->hero).flags, AG_LOCATION_GONE);
    assert_at(duo_locate(duo, duo->effect), 192, 0);
    assert_int_equal(duo_reclaim(duo), 2 * HERO_AREA + EFFECT_AREA);
    assert_int_equal(duo_stats(duo).live_area, EFFECT_AREA);
}

static void an_update_wins_over_a_move(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket moves = duo_begin_both(duo, 128, 0);
    duo_finish(duo, duo_begin(duo, duo_upload(duo, duo->hero, (ag_rect){0, 128, 16, 16})));
    duo_finish(duo, moves);
    assert_at(duo_locate(duo, duo->hero), 0, 128);
    assert_at(duo_locate(duo, duo->effect), 192, 0);
}

static void readers_allocate_nothing_and_hold_up_nothing(void **state)
{
    const gate_duo *duo = *state;
    size_t attempts = duo->allocator.attempts;
    const ag_snapshot *held = ag_snapshot_acquire(duo->mapping);
    assert_at(duo_locate(duo, duo->hero), 0, 0);
    assert_int_equal(duo->allocator.attempts, attempts);

    for (uint32_t move = 0; move < 100; move++) {
        duo_finish(duo, duo_begin(duo, duo_move(duo, duo->hero, move % 2 * 64, 128)));
        assert_int_equal(duo_reclaim(duo), move ? HERO_AREA : 0);
    }
    assert_int_equal(duo_stats(duo).waiting_area, HERO_AREA);
    assert_at(locate_in(held, duo->hero), 0, 0);
    ag_snapshot_release(held);
}

static void a_refused_plan_changes_nothing(void **state)
{
    gate_duo *duo = *state;
    ag_ticket earlier = duo_begin_both(duo, 128, 0), ticket;
    ag_entry plan[] = {duo_move(duo, duo->hero, 0, 128), duo_move(duo, duo->effect, 32, 160)};
    assert_status(ag_gate_begin(duo->gate, plan, 2, &ticket), AG_OVERLAP);
    plan[1].to.x = 64;
    counting_allocator_fail_from(&duo->allocator, 1);
    assert_status(ag_gate_begin(duo->gate, plan, 2, &ticket), AG_OUT_OF_MEMORY);
    assert_int_equal(duo_stats(duo).reserved_area, HERO_AREA + EFFECT_AREA);

    /* Still pending, and it commits although nothing can be allocated. */
    duo_finish(duo, earlier);
    assert_at(duo_locate(duo, duo->hero), 128, 0);
}

int run_promises(void)
{
    const struct CMUnitTest promises[] = {
        DUO_TEST(pixels_come_before_the_mapping),
        DUO_TEST(a_reader_sees_a_whole_ticket_or_none_of_it),
        DUO_TEST(stale_reports_advance_nothing),
        DUO_TEST(failure_keeps_the_old_mapping),
        DUO_TEST(no_reuse_before_a_grace_period),
        DUO_TEST(no_reuse_while_an_older_snapshot_shows_it),
        DUO_TEST(no_reuse_while_a_copy_can_land),
        DUO_TEST(a_remove_wins_over_a_move),
        DUO_TEST(an_update_wins_over_a_move),
        DUO_TEST(readers_allocate_nothing_and_hold_up_nothing),
        DUO_TEST(a_refused_plan_changes_nothing),
    };
    return cmocka_run_group_tests(promises, NULL, NULL);
}
