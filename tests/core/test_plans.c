/* What the gate accepts and refuses. */
#include "duo.h"
#include "groups.h"

static ag_status try_plan(const gate_duo *duo, ag_entry entry)
{
    return ag_gate_begin(duo->gate, &entry, 1, &(ag_ticket){0});
}

static void each_bad_plan_has_its_own_status(void **state)
{
    const gate_duo *duo = *state;
    ag_entry good = duo_move(duo, duo->hero, 128, 128), twice[] = {good, good}, bad = good;
    ag_ticket ticket;
    assert_status(ag_gate_begin(duo->gate, &good, 0, &ticket), AG_EMPTY_PLAN);
    assert_status(ag_gate_begin(duo->gate, twice, 2, &ticket), AG_DUPLICATE);
    assert_status(ag_gate_adopt(duo->gate, &good, 1), AG_BAD_ARGUMENT);
    assert_status(try_plan(duo, duo_move(duo, duo->hero, 193, 0)), AG_BAD_RECT);
    assert_status(try_plan(duo, duo_move(duo, duo->hero, UINT32_MAX - 8, 0)), AG_BAD_RECT);
    assert_status(try_plan(duo, duo_upload(duo, duo->hero, (ag_rect){128, 0, 0, 4})), AG_BAD_RECT);
    assert_status(try_plan(duo, duo_move(duo, duo->hero, 95, 31)), AG_OVERLAP);
    bad.to.width = 63;
    assert_status(try_plan(duo, bad), AG_SIZE_CHANGED);
    bad = good, bad.from.x = 1;
    assert_status(try_plan(duo, bad), AG_WRONG_SOURCE);
    bad = good, bad.to_page++;
    assert_status(try_plan(duo, bad), AG_STALE_HANDLE);

    duo_begin(duo, duo_upload(duo, duo->hero, (ag_rect){0, 64, 8, 8}));
    assert_status(try_plan(duo, good), AG_BUSY);
    assert_int_equal(duo_stats(duo).reserved_area, 8 * 8);
}

static void tickets_commit_side_by_side_in_any_order(void **state)
{
    const gate_duo *duo = *state;
    ag_ticket first = duo_begin(duo, duo_move(duo, duo->hero, 128, 0));
    ag_ticket second = duo_begin(duo, duo_move(duo, duo->effect, 0, 128));
    assert_int_equal(duo_stats(duo).pending_tickets, 2);
    duo_finish(duo, second);
    duo_finish(duo, first);
    assert_at(duo_locate(duo, duo->hero), 128, 0);
    assert_at(duo_locate(duo, duo->effect), 0, 128);
}

static void a_move_carries_the_image_within_its_region(void **state)
{
    const gate_duo *duo = *state;
    ag_entry entry = duo_upload(duo, duo->hero, (ag_rect){100, 100, 20, 20});
    entry.rect = (ag_rect){102, 103, 10, 11};
    entry.user_data = 7;
    duo_finish(duo, duo_begin(duo, entry));
    entry.kind = AG_ENTRY_MOVE;
    entry.from_page = entry.to_page;
    entry.from = entry.to;
    entry.to.x = 10;
    duo_finish(duo, duo_begin(duo, entry));
    assert_at(duo_locate(duo, duo->hero), 12, 103);
    assert_int_equal(duo_locate(duo, duo->hero).user_data, 7);
}

static void a_closed_page_comes_back_after_its_last_region(void **state)
{
    const gate_duo *duo = *state;
    const ag_snapshot *held = ag_snapshot_acquire(duo->mapping);
    ag_entry removes[] = {{duo->hero, .kind = AG_ENTRY_REMOVE},
                          {duo->effect, .kind = AG_ENTRY_REMOVE}};
    assert_ok(ag_gate_close_page(duo->gate, duo->page.id));
    assert_status(try_plan(duo, duo_move(duo, duo->hero, 128, 0)), AG_STALE_HANDLE);
    assert_ok(ag_gate_adopt(duo->gate, removes, 2));
    assert_int_equal(duo_reclaim(duo), 0);
    ag_snapshot_release(held);

    ag_freed freed[4];
    assert_int_equal(ag_gate_take_freed(duo->gate, freed, COUNT_OF(freed)), 3);
    assert_int_equal(freed[2].page.id, duo->page.id);
    assert_int_equal(freed[2].region.width, 0);
    ag_page next;
    assert_ok(ag_gate_open_page(duo->gate, 64, 64, &next));
    assert_int_equal(next.index, duo->page.index);
    assert_int_not_equal(next.id, duo->page.id);
}

static void every_status_has_its_own_text(void **state)
{
    (void)state;
    for (ag_status status = AG_OK; status <= AG_OVERLAP; status++)
        for (ag_status other = status + 1; other <= AG_OVERLAP + 1; other++)
            assert_string_not_equal(ag_status_text(status), ag_status_text(other));
}

int run_plans(void)
{
    const struct CMUnitTest plans[] = {
        DUO_TEST(each_bad_plan_has_its_own_status),
        DUO_TEST(tickets_commit_side_by_side_in_any_order),
        DUO_TEST(a_move_carries_the_image_within_its_region),
        DUO_TEST(a_closed_page_comes_back_after_its_last_region),
        cmocka_unit_test(every_status_has_its_own_text),
    };
    return cmocka_run_group_tests(plans, NULL, NULL);
}
