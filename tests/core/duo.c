#include "duo.h"

int duo_set_up(void **state)
{
    gate_duo *made = test_calloc(1, sizeof *made);
    counting_allocator_init(&made->allocator);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = &made->allocator.hooks};
    assert_ok(ag_gate_create(&desc, &made->gate));
    made->mapping = ag_gate_mapping(made->gate);
    assert_ok(ag_gate_open_page(made->gate, 256, 256, &made->page));
    assert_ok(ag_gate_make_sprite(made->gate, &made->hero));
    assert_ok(ag_gate_make_sprite(made->gate, &made->effect));
    ag_entry first[] = {duo_upload(made, made->hero, (ag_rect){0, 0, 64, 64}),
                        duo_upload(made, made->effect, (ag_rect){64, 0, 32, 32})};
    assert_ok(ag_gate_adopt(made->gate, first, COUNT_OF(first)));
    assert_int_equal(duo_reclaim(made), 0);
    *state = made;
    return 0;
}

int duo_tear_down(void **state)
{
    gate_duo *done = *state;
    bool clean =
        ag_gate_destroy(done->gate) == AG_OK && counting_allocator_is_clean(&done->allocator);
    test_free(done);
    return !clean;
}

ag_location duo_locate(const gate_duo *duo, ag_sprite sprite)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_read_begin(duo->mapping);
    ag_snapshot_lookup(snapshot, sprite, &location);
    ag_read_end(snapshot);
    return location;
}

ag_entry duo_move(const gate_duo *duo, ag_sprite sprite, uint32_t x, uint32_t y)
{
    ag_location now = duo_locate(duo, sprite);
    return (ag_entry){.sprite = sprite,
                      .kind = AG_ENTRY_MOVE,
                      .from_page = now.page_id,
                      .from = now.rect,
                      .to_page = now.page_id,
                      .to = {x, y, now.rect.width, now.rect.height}};
}

ag_entry duo_upload(const gate_duo *duo, ag_sprite sprite, ag_rect to)
{
    return (ag_entry){.sprite = sprite, .kind = AG_ENTRY_UPLOAD, .to_page = duo->page.id, .to = to};
}

ag_ticket duo_begin(const gate_duo *duo, ag_entry entry)
{
    ag_ticket ticket;
    assert_ok(ag_gate_begin(duo->gate, &entry, 1, &ticket));
    return ticket;
}

ag_ticket duo_begin_both(const gate_duo *duo, uint32_t x, uint32_t y)
{
    ag_entry plan[] = {duo_move(duo, duo->hero, x, y), duo_move(duo, duo->effect, x + 64, y)};
    ag_ticket ticket;
    assert_ok(ag_gate_begin(duo->gate, plan, COUNT_OF(plan), &ticket));
    return ticket;
}

void duo_finish(const gate_duo *duo, ag_ticket ticket)
{
    assert_ok(ag_gate_report_batch(duo->gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(duo->gate, ticket));
}

ag_gate_stats duo_stats(const gate_duo *duo)
{
    ag_gate_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_gate_get_stats(duo->gate, &stats));
    assert_true(stats.free_area <= stats.total_area);
    assert_int_equal(stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area,
                     stats.total_area);
    return stats;
}

uint64_t duo_take_freed(const gate_duo *duo)
{
    uint64_t area = 0;
    for (ag_freed freed; ag_gate_take_freed(duo->gate, &freed, 1);)
        area += (uint64_t)freed.region.width * freed.region.height;
    return area;
}

uint64_t duo_reclaim(const gate_duo *duo)
{
    assert_ok(ag_gate_reclaim(duo->gate));
    return duo_take_freed(duo);
}
