/* The gate refuses exactly the destinations that overlap something, whatever their shape. */
#include "cells.h"
#include "support/rng.h"

enum { WIDTH = 300, HEIGHT = 200, MOST_SHOWN = 600, STEPS = 20000 / SLOWDOWN };

static ag_rect random_rect(rng *random, uint32_t longest)
{
    uint32_t width = rng_between(random, 1, longest), height = rng_between(random, 1, longest);
    return (ag_rect){rng_between(random, 0, WIDTH - width), rng_between(random, 0, HEIGHT - height),
                     width, height};
}

static bool overlaps_any(const ag_entry *shown, uint32_t count, ag_rect rect)
{
    for (uint32_t at = 0; at < count; at++)
        if (ag_box_overlap(ag_box_of(shown[at].to), ag_box_of(rect)))
            return true;
    return false;
}

static void churn(uint32_t longest, uint32_t most_shown)
{
    gate_host *g = gate_host_create(WIDTH, HEIGHT);
    rng random = {longest};
    static ag_entry shown[MOST_SHOWN];
    uint32_t count = 0, refused = 0;
    ag_sprite next = gate_new_sprite(g);
    for (uint32_t step = 0; step < STEPS; step++) {
        ag_entry entry = gate_upload(g, next, random_rect(&random, longest));
        bool overlaps = overlaps_any(shown, count, entry.to);
        assert_status(ag_gate_adopt(g->gate, &entry, 1), overlaps ? AG_OVERLAP : AG_OK);
        refused += overlaps;
        if (!overlaps) {
            shown[count++] = entry;
            next = gate_new_sprite(g);
        }
        if (count == most_shown || (count && rng_chance(&random, 10))) {
            ag_entry *going = &shown[rng_between(&random, 0, count - 1)];
            remove_many(g, &going->sprite, 1);
            assert_int_equal(gate_reclaim(g), ag_rect_area(going->to));
            *going = shown[--count];
        }
        if (step % 256 == 0)
            gate_validate(g);
    }
    assert_in_range(refused, STEPS / 100, STEPS - STEPS / 100);
    gate_host_destroy(g);
}

TEST(specks_that_crowd_a_cell_are_told_apart)
{
    churn(4, MOST_SHOWN);
}

TEST(boxes_that_cross_cells_are_told_apart)
{
    churn(40, 60);
}

TEST(boxes_that_cover_cells_are_told_apart)
{
    churn(HEIGHT, 3);
}

CELLS_TEST(the_largest_page_can_be_one_region, AG_MAX_PAGE_SIDE)
{
    const ag_rect corner = {AG_MAX_PAGE_SIDE - 1, AG_MAX_PAGE_SIDE - 1, 1, 1};
    ag_entry whole =
        gate_upload(g, gate_new_sprite(g), (ag_rect){0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE});
    ag_sprite speck = gate_adopt(g, corner);
    assert_status(ag_gate_adopt(g->gate, &whole, 1), AG_OVERLAP);
    remove_many(g, &speck, 1);
    gate_reclaim(g);
    assert_ok(ag_gate_adopt(g->gate, &whole, 1));
    ag_entry covered = gate_upload(g, gate_new_sprite(g), corner);
    assert_status(ag_gate_adopt(g->gate, &covered, 1), AG_OVERLAP);
}
