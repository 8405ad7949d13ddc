/* What the gate accepts and refuses. */
#include "support/testing.h"

static ag_status try_plan(const gate_host *g, ag_entry entry)
{
    return ag_gate_begin(g->gate, &entry, 1, &(ag_ticket){0});
}

GATE_TEST(each_bad_plan_has_its_own_status)
{
    ag_entry good = gate_move(g, g->hero, 128, 128), twice[] = {good, good}, bad = good;
    ag_ticket ticket;
    assert_status(ag_gate_begin(g->gate, &good, 0, &ticket), AG_EMPTY_PLAN);
    assert_status(ag_gate_begin(g->gate, twice, 2, &ticket), AG_DUPLICATE);
    assert_status(ag_gate_adopt(g->gate, &good, 1), AG_BAD_ARGUMENT);
    assert_status(try_plan(g, gate_move(g, g->hero, 193, 0)), AG_BAD_RECT);
    assert_status(try_plan(g, gate_move(g, g->hero, UINT32_MAX - 8, 0)), AG_BAD_RECT);
    assert_status(try_plan(g, gate_upload(g, g->hero, (ag_rect){128, 0, 0, 4})), AG_BAD_RECT);
    assert_status(try_plan(g, gate_move(g, g->hero, 95, 31)), AG_OVERLAP);
    bad.to.width = 63;
    assert_status(try_plan(g, bad), AG_SIZE_CHANGED);
    bad = good, bad.from.x = 1;
    assert_status(try_plan(g, bad), AG_WRONG_SOURCE);
    bad = good, bad.to_page++;
    assert_status(try_plan(g, bad), AG_STALE_HANDLE);

    gate_begin(g, gate_upload(g, g->hero, (ag_rect){0, 64, 8, 8}));
    assert_status(try_plan(g, good), AG_BUSY);
    assert_int_equal(gate_stats(g).reserved_area, 8 * 8);
}

GATE_TEST(tickets_commit_side_by_side_in_any_order)
{
    ag_ticket first = gate_begin(g, gate_move(g, g->hero, 128, 0));
    ag_ticket second = gate_begin(g, gate_move(g, g->effect, 0, 128));
    assert_int_equal(gate_stats(g).pending_tickets, 2);
    gate_finish(g, second);
    gate_finish(g, first);
    REQUIRE_AT(locate(g->mapping, g->hero), 128, 0);
    REQUIRE_AT(locate(g->mapping, g->effect), 0, 128);
}

GATE_TEST(a_move_carries_the_image_within_its_region)
{
    ag_entry entry = gate_upload(g, g->hero, (ag_rect){100, 100, 20, 20});
    entry.rect = (ag_rect){102, 103, 10, 11};
    entry.user_data = 7;
    gate_finish(g, gate_begin(g, entry));
    entry.kind = AG_ENTRY_MOVE;
    entry.from_page = entry.to_page;
    entry.from = entry.to;
    entry.to.x = 10;
    gate_finish(g, gate_begin(g, entry));
    REQUIRE_AT(locate(g->mapping, g->hero), 12, 103);
    assert_int_equal(locate(g->mapping, g->hero).user_data, 7);
}

GATE_TEST(a_closed_page_comes_back_after_its_last_region)
{
    const ag_snapshot *held = ag_snapshot_acquire(g->mapping);
    ag_entry removes[] = {{g->hero, .kind = AG_ENTRY_REMOVE}, {g->effect, .kind = AG_ENTRY_REMOVE}};
    assert_ok(ag_gate_close_page(g->gate, g->page.id));
    assert_status(try_plan(g, gate_move(g, g->hero, 128, 0)), AG_STALE_HANDLE);
    assert_ok(ag_gate_adopt(g->gate, removes, 2));
    assert_int_equal(gate_reclaim(g), 0);
    ag_snapshot_release(held);

    ag_freed freed[4];
    assert_int_equal(ag_gate_take_freed(g->gate, freed, COUNT_OF(freed)), 3);
    assert_int_equal(freed[2].page.id, g->page.id);
    assert_int_equal(freed[2].region.width, 0);
    ag_page next;
    assert_ok(ag_gate_open_page(g->gate, 64, 64, &next));
    assert_int_equal(next.index, g->page.index);
    assert_int_not_equal(next.id, g->page.id);
}

TEST(every_status_has_its_own_text)
{
    for (ag_status status = AG_OK; status <= AG_OVERLAP; status++)
        for (ag_status other = status + 1; other <= AG_OVERLAP + 1; other++)
            assert_string_not_equal(ag_status_text(status), ag_status_text(other));
}
