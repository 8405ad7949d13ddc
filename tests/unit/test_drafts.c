/* A ticket's snapshot is drafted when it begins. Whatever happens next, the right one appears. */
#include "mapping/mapping.h"
#include "support/testing.h"

/* `near` has the draft. `far` is in a second branch, so its ticket makes all snapshots larger. */
typedef struct two_tickets {
    gate_host *host;
    ag_gate *gate;
    ag_sprite near, far;
    ag_ticket near_ticket, far_ticket;
} two_tickets;

static two_tickets begin_both(void)
{
    gate_host *g = gate_host_create(0, 0);
    two_tickets both = {g, g->gate, .near = gate_new_sprite(g)};
    for (int made = 0; made < AG_BRANCH_SLOTS; made++)
        both.far = gate_new_sprite(g);
    both.near_ticket = gate_begin(g, gate_upload(g, both.near, (ag_rect){0}));
    both.far_ticket = gate_begin(g, gate_upload(g, both.far, (ag_rect){0}));
    return both;
}

static void expect_shown(const two_tickets *both, bool near, bool far)
{
    assert_int_equal(locate(both->host->mapping, both->near).flags == AG_LOCATION_VISIBLE, near);
    assert_int_equal(locate(both->host->mapping, both->far).flags == AG_LOCATION_VISIBLE, far);
    assert_int_equal(gate_stats(both->host).epoch, near + far);
    assert_int_equal(gate_stats(both->host).sprites, near + far);
}

TEST(neither_commit_loses_the_other_in_either_order)
{
    for (int overtaken = 0; overtaken < 2; overtaken++) {
        two_tickets both = begin_both();
        ag_ticket tickets[] = {both.near_ticket, both.far_ticket};
        assert_ok(ag_gate_try_commit(both.gate, tickets[overtaken]));
        expect_shown(&both, !overtaken, overtaken);
        assert_ok(ag_gate_try_commit(both.gate, tickets[!overtaken]));
        expect_shown(&both, true, true);
        gate_host_destroy(both.host);
    }
}

TEST(a_draft_that_is_aborted_or_left_pending_shows_nothing)
{
    two_tickets both = begin_both();
    assert_ok(ag_gate_abort(both.gate, both.near_ticket));
    assert_ok(ag_gate_try_commit(both.gate, both.far_ticket));
    gate_begin(both.host, gate_upload(both.host, both.near, (ag_rect){0}));
    expect_shown(&both, false, true);
    gate_host_destroy(both.host);
}

TEST(a_plan_out_of_order_reserves_only_the_leaves_that_it_spans)
{
    enum { FIRST = 5 * AG_BRANCH_SLOTS - 1, COUNT = 4 * AG_LEAF_SLOTS };
    ag_heap heap;
    assert_ok(ag_heap_init(&heap, NULL));
    ag_mapping mapping;
    assert_ok(ag_mapping_init(&mapping, &heap, &(ag_logger){0}));
    ag_commit_need need = {0};
    for (uint32_t at = 1; at <= COUNT; at++)
        ag_commit_need_slot(&need, FIRST + at * 37 % COUNT);
    assert_ok(ag_mapping_reserve(&mapping, &need));
    assert_int_equal(mapping.nodes[AG_LEAVES].reserved, 5);
    assert_int_equal(mapping.nodes[AG_BRANCHES].reserved, 2);
    ag_mapping_unreserve(&mapping, &need);
    ag_mapping_release(&mapping);
}
