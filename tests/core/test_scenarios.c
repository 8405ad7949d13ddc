/* The three stories that define the gate. */
#include "duo.h"
#include "groups.h"

static void both_sprites_move_only_when_both_are_copied(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket plan = duo_begin_both(duo, 128, 0);
    assert_ok(ag_gate_report(duo->gate, plan, duo->hero, AG_REPORT_FINISHED));
    assert_status(ag_gate_try_commit(duo->gate, plan), AG_INCOMPLETE);
    assert_at(duo_locate(duo, duo->hero), 0, 0);

    assert_ok(ag_gate_report(duo->gate, plan, duo->effect, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(duo->gate, plan));
    assert_at(duo_locate(duo, duo->hero), 128, 0);
    assert_at(duo_locate(duo, duo->effect), 192, 0);
    assert_int_equal(AG_TICKET_GENERATION(plan), 1);
    assert_int_equal(duo_stats(duo).generation, 1);
    assert_int_equal(duo_stats(duo).pending_tickets, 0);
}

static void a_failed_copy_leaves_both_where_they_started(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket plan = duo_begin_both(duo, 128, 0);
    assert_ok(ag_gate_report(duo->gate, plan, duo->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(duo->gate, plan, duo->effect, AG_REPORT_FAILED));
    assert_ok(ag_gate_abort(duo->gate, plan));
    assert_status(ag_gate_try_commit(duo->gate, plan), AG_COPY_FAILED);
    assert_at(duo_locate(duo, duo->hero), 0, 0);
    assert_at(duo_locate(duo, duo->effect), 64, 0);
    assert_int_equal(duo_stats(duo).pending_tickets, 0);
}

static void a_superseded_plan_counts_for_nothing(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket a = duo_begin_both(duo, 128, 0), b = duo_begin_both(duo, 0, 128);
    assert_int_equal(duo_take_freed(duo), 0);
    assert_status(ag_gate_report(duo->gate, a, duo->hero, AG_REPORT_FINISHED), AG_STALE_TICKET);
    assert_int_equal(duo_take_freed(duo), HERO_AREA);

    assert_ok(ag_gate_report(duo->gate, b, duo->effect, AG_REPORT_FINISHED));
    assert_status(ag_gate_try_commit(duo->gate, b), AG_INCOMPLETE);
    assert_ok(ag_gate_report(duo->gate, b, duo->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(duo->gate, b));
    assert_at(duo_locate(duo, duo->hero), 0, 128);
    assert_at(duo_locate(duo, duo->effect), 64, 128);

    assert_status(ag_gate_report(duo->gate, a, duo->effect, AG_REPORT_CANCELLED), AG_STALE_TICKET);
    assert_int_equal(duo_take_freed(duo), EFFECT_AREA);
}

int run_scenarios(void)
{
    const struct CMUnitTest scenarios[] = {
        DUO_TEST(both_sprites_move_only_when_both_are_copied),
        DUO_TEST(a_failed_copy_leaves_both_where_they_started),
        DUO_TEST(a_superseded_plan_counts_for_nothing),
    };
    return cmocka_run_group_tests(scenarios, NULL, NULL);
}
