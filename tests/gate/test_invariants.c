/* ag_gate_validate() notices damage to each part of a gate. */
#include "cells.h"
#include "gate/state.h"

#include <string.h>

/* Assigns `damaged` to `place`, expects a complaint from `file`, and puts the old value back. */
#define EXPECT_NOTICED(file, type, place, damaged)                                                 \
    do {                                                                                           \
        type intact = (place);                                                                     \
        (place) = (damaged);                                                                       \
        const char *broken = ag_gate_validate(g->gate);                                            \
        (place) = intact;                                                                          \
        assert_true(broken &&strstr(broken, file));                                                \
        gate_validate(g);                                                                          \
    } while (0)

static ag_region *tracked_region(const gate_host *g, ag_sprite sprite)
{
    return ag_region_at(&g->gate->regions, ag_gate_slot_of(g->gate, sprite)->region);
}

GATE_TEST(damage_to_slots_and_tickets_is_noticed)
{
    ag_ticket moving = gate_begin(g, gate_move(g, g->hero, 128, 128));
    ag_ticket_state *ticket = ag_tickets_find(&g->gate->tickets, AG_TICKET_GENERATION(moving));
    ag_gate_slot *hero = ag_gate_slot_of(g->gate, g->hero);
    ag_gate_slot *effect = ag_gate_slot_of(g->gate, g->effect);
    EXPECT_NOTICED("gate/validate.c", unsigned, hero->pending, 0);
    EXPECT_NOTICED("gate/validate.c", unsigned, hero->mark, 77);
    EXPECT_NOTICED("gate/validate.c", bool, hero->is_tracked, false);
    EXPECT_NOTICED("gate/validate.c", bool, effect->in_plan, true);
    EXPECT_NOTICED("gate/validate.c", uint32_t, ticket->awaited, 0);
    EXPECT_NOTICED("gate/validate.c", bool, ticket->entries[0].withdrawn, true);
    EXPECT_NOTICED("gate/validate.c", uint16_t, tracked_region(g, g->hero)->copies_out, 2);
    EXPECT_NOTICED("gate/validate.c", uint32_t, g->gate->pending_tickets, 0);
    EXPECT_NOTICED("gate/validate.c", uint32_t, g->gate->visible_sprites, 3);
}

GATE_TEST(damage_to_regions_and_pages_is_noticed)
{
    ag_snapshot *before = ag_mapping_newest(&g->gate->mapping);
    remove_many(g, &g->effect, 1);
    ag_regions *regions = &g->gate->regions;
    ag_region *retired = ag_region_at(regions, before->dead_regions);
    ag_gate_page *page = ag_region_page(regions, retired);
    EXPECT_NOTICED("gate/validate.c", uint32_t, before->dead_regions, 0);
    EXPECT_NOTICED("gate/validate.c", uint16_t, retired->box.x, 65);
    EXPECT_NOTICED("gate/validate.c", uint64_t, retired->born, 9);
    EXPECT_NOTICED("gate/validate.c", uint64_t, regions->area[AG_REGION_LIVE], 1);
    EXPECT_NOTICED("gate/validate.c", uint32_t, page->regions, 1);
    EXPECT_NOTICED("gate/validate.c", uint32_t, page->grid.cells[5], page->grid.cells[0]);
    EXPECT_NOTICED("gate/grid.c", uint32_t, page->grid.cells[1], page->grid.cells[1] + 1);
    EXPECT_NOTICED("gate/pages.c", uint32_t, page->grid.cells[1], 0);
    EXPECT_NOTICED("gate/pages.c", bool, page->closed, true);
    EXPECT_NOTICED("gate/slab.c", uint32_t, regions->tracked.first_open, 0);
}

GATE_TEST(damage_to_the_tree_and_pools_is_noticed)
{
    ag_mapping *mapping = &g->gate->mapping;
    ag_snapshot *newest = ag_mapping_newest(mapping);
    ag_leaf *leaf = (ag_leaf *)ag_leaf_of(newest, 0);
    ag_record *hero = &leaf->records[AG_SPRITE_SLOT(g->hero)];
    EXPECT_NOTICED("mapping/validate.c", uint16_t, hero->rect.width, 65);
    EXPECT_NOTICED("mapping/validate.c", uint64_t, leaf->node.born, 9);
    EXPECT_NOTICED("mapping/validate.c", uint32_t, leaf->in_use, 0);
    EXPECT_NOTICED("mapping/validate.c", uint32_t, newest->leaf_count, 2);
    EXPECT_NOTICED("mapping/validate.c", size_t, mapping->nodes[AG_LEAVES].count, 99);
    EXPECT_NOTICED("mapping/validate.c", size_t, mapping->nodes[AG_BRANCHES].reserved, 99);
}
