/* The three stories that define the gate. */
#include "support/testing.h"

GATE_TEST(both_sprites_move_only_when_both_are_copied)
{
    ag_ticket plan = gate_begin_both(g, 128, 0);
    assert_ok(ag_gate_report(g->gate, plan, g->hero, AG_REPORT_FINISHED));
    assert_status(ag_gate_try_commit(g->gate, plan), AG_INCOMPLETE);
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 0);

    assert_ok(ag_gate_report(g->gate, plan, g->effect, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(g->gate, plan));
    REQUIRE_AT(locate(g->mapping, g->hero), 128, 0);
    REQUIRE_AT(locate(g->mapping, g->effect), 192, 0);
    assert_int_equal(AG_TICKET_GENERATION(plan), 1);
    assert_int_equal(gate_stats(g).generation, 1);
    assert_int_equal(gate_stats(g).pending_tickets, 0);
}

GATE_TEST(a_failed_copy_leaves_both_where_they_started)
{
    ag_ticket plan = gate_begin_both(g, 128, 0);
    assert_ok(ag_gate_report(g->gate, plan, g->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_report(g->gate, plan, g->effect, AG_REPORT_FAILED));
    assert_ok(ag_gate_abort(g->gate, plan));
    assert_status(ag_gate_try_commit(g->gate, plan), AG_COPY_FAILED);
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 0);
    REQUIRE_AT(locate(g->mapping, g->effect), 64, 0);
    assert_int_equal(gate_stats(g).pending_tickets, 0);
}

GATE_TEST(a_superseded_plan_counts_for_nothing)
{
    ag_ticket a = gate_begin_both(g, 128, 0), b = gate_begin_both(g, 0, 128);
    assert_int_equal(gate_take_freed(g), 0);
    assert_status(ag_gate_report(g->gate, a, g->hero, AG_REPORT_FINISHED), AG_STALE_TICKET);
    assert_int_equal(gate_take_freed(g), HERO_AREA);

    assert_ok(ag_gate_report(g->gate, b, g->effect, AG_REPORT_FINISHED));
    assert_status(ag_gate_try_commit(g->gate, b), AG_INCOMPLETE);
    assert_ok(ag_gate_report(g->gate, b, g->hero, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(g->gate, b));
    REQUIRE_AT(locate(g->mapping, g->hero), 0, 128);
    REQUIRE_AT(locate(g->mapping, g->effect), 64, 128);

    assert_status(ag_gate_report(g->gate, a, g->effect, AG_REPORT_CANCELLED), AG_STALE_TICKET);
    assert_int_equal(gate_take_freed(g), EFFECT_AREA);
}
