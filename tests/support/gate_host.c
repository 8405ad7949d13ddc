#include "support/gate_host.h"

#include "gate/owner.h"

gate_host *gate_host_create(uint32_t width, uint32_t height)
{
    gate_host *g = must_allocate(1, sizeof *g);
    counting_allocator_init(&g->allocator);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = &g->allocator.hooks};
    REQUIRE_OK(ag_gate_create(&desc, &g->gate));
    g->mapping = ag_gate_mapping(g->gate);
    g->first_page_width = width;
    if (width)
        REQUIRE_OK(ag_gate_open_page(g->gate, width, height, &g->page));
    return g;
}

gate_host *gate_host_with_two_sprites(void)
{
    gate_host *g = gate_host_create(256, 256);
    g->hero = gate_new_sprite(g);
    g->effect = gate_new_sprite(g);
    ag_entry first[] = {gate_upload(g, g->hero, (ag_rect){0, 0, 64, 64}),
                        gate_upload(g, g->effect, (ag_rect){64, 0, 32, 32})};
    REQUIRE_OK(ag_gate_adopt(g->gate, first, COUNT_OF(first)));
    REQUIRE_EQUAL(gate_reclaim(g), 0);
    return g;
}

void gate_validate(const gate_host *g)
{
    const char *broken = ag_gate_validate(g->gate);
    REQUIRE_THAT(!broken, "%s", broken);
}

void gate_host_destroy(gate_host *g)
{
    gate_validate(g);
    REQUIRE_OK(ag_gate_destroy(g->gate));
    REQUIRE(counting_allocator_is_clean(&g->allocator));
    free(g);
}

ag_sprite gate_new_sprite(const gate_host *g)
{
    ag_sprite sprite;
    REQUIRE_OK(ag_gate_make_sprite(g->gate, &sprite));
    return sprite;
}

ag_sprite gate_adopt(const gate_host *g, ag_rect to)
{
    ag_entry entry = gate_upload(g, gate_new_sprite(g), to);
    REQUIRE_OK(ag_gate_adopt(g->gate, &entry, 1));
    return entry.sprite;
}

ag_entry gate_move(const gate_host *g, ag_sprite sprite, uint32_t x, uint32_t y)
{
    ag_location now = locate(g->mapping, sprite);
    return (ag_entry){.sprite = sprite,
                      .kind = AG_ENTRY_MOVE,
                      .from_page = now.page_id,
                      .from = now.rect,
                      .to_page = now.page_id,
                      .to = {x, y, now.rect.width, now.rect.height}};
}

ag_entry gate_upload(const gate_host *g, ag_sprite sprite, ag_rect to)
{
    return (ag_entry){.sprite = sprite, .kind = AG_ENTRY_UPLOAD, .to_page = g->page.id, .to = to};
}

ag_ticket gate_begin(const gate_host *g, ag_entry entry)
{
    ag_ticket ticket;
    REQUIRE_OK(ag_gate_begin(g->gate, &entry, 1, &ticket));
    return ticket;
}

ag_ticket gate_begin_both(const gate_host *g, uint32_t x, uint32_t y)
{
    ag_entry plan[] = {gate_move(g, g->hero, x, y), gate_move(g, g->effect, x + 64, y)};
    ag_ticket ticket;
    REQUIRE_OK(ag_gate_begin(g->gate, plan, COUNT_OF(plan), &ticket));
    return ticket;
}

void gate_finish(const gate_host *g, ag_ticket ticket)
{
    REQUIRE_OK(ag_gate_report_batch(g->gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    REQUIRE_OK(ag_gate_try_commit(g->gate, ticket));
}

ag_gate_stats gate_stats(const gate_host *g)
{
    ag_gate_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_gate_get_stats(g->gate, &stats));
    REQUIRE(stats.free_area <= stats.total_area);
    REQUIRE_EQUAL(stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area,
                  stats.total_area);
    return stats;
}

uint64_t gate_take_freed(gate_host *g)
{
    uint64_t area = 0;
    for (ag_freed freed; ag_gate_take_freed(g->gate, &freed, 1); g->freed++)
        area += (uint64_t)freed.region.width * freed.region.height;
    return area;
}

uint64_t gate_reclaim(gate_host *g)
{
    REQUIRE_OK(ag_gate_reclaim(g->gate));
    return gate_take_freed(g);
}

size_t gate_free_all(gate_host *g)
{
    size_t before = g->freed;
    gate_reclaim(g);
    return g->freed - before;
}
