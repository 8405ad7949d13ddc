#include "layout/plan/tidy.h"

#include "layout/place/contact.h"
#include "layout/place/loose.h"
#include "layout/place/rows.h"
#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

/* Shares of a block's outline. */
enum { EXPOSED = 400, LEAST_GAIN = 100 };
enum { BLOCKS_IN_BAND = 512, FEW_BUCKETS = 8 };
/* Lifting ends at a band of which so many were tried, and less than this part found a place. */
enum { LEAST_TRIED = 32, LEAST_PART_LIFTED = 4 };

static int exposure_of(ag_layout *layout, ag_site site)
{
    ag_count_steps(layout, AG_STEPS_OF_CORNER);
    return ag_exposure(ag_holes_around(layout, site), site.place);
}

/* Each move shortens the border between blocks and free space, which turns slivers into holes. */
static void tidy_block(ag_planning *planning, ag_layout_block block)
{
    ag_layout *layout = planning->layout;
    ag_site site = ag_block_site(&layout->store, block);
    int exposure = exposure_of(layout, site);
    ag_search search = {.size = ag_inset_size(site.place), .zone = layout->shrink_goal};
    ag_fit fit;
    if (exposure < EXPOSED || !ag_choose_loose(layout, site.page, &search, &fit))
        return;
    /* A place beside the block itself seems more snug than it would be. */
    bool beside = ag_inset_holds(fit.site.place, ag_inset_halo(site.place));
    if (!beside && exposure_of(layout, fit.site) + LEAST_GAIN < exposure)
        ag_add_move(planning, block, &fit);
}

static void tidy_slab(ag_planning *planning, const ag_slab *slab)
{
    AG_EACH_BIT(slot, slab->has.movable) {
        ag_layout_block block = ag_slab_block(slab, slot);
        if (ag_budget_allows(planning, ag_inset_area(slab->has.places[slot])) &&
            ag_is_free_to_move(planning->layout, block))
            tidy_block(planning, block);
    }
}

/* A row's gaps are of no use to other heights, so one that is mostly gaps is dissolved. */
static void tidy_row(ag_planning *planning, ag_slab *row)
{
    if (2 * ag_slots_area(row, row->has.used) > ag_inset_area(row->has.row))
        return;
    if (ag_had_memory(planning->layout, ag_row_dissolve(&planning->layout->store, row)))
        tidy_slab(planning, row);
}

size_t ag_tidy(ag_planning *planning, size_t slabs)
{
    ag_layout *layout = planning->layout;
    uint32_t numbers = layout->store.last_number;
    if (!layout->config.moves_within_page)
        return numbers;
    size_t passed = 0;
    for (; passed < numbers && slabs && ag_may_search(planning); passed++) {
        planning->turns.tidy = planning->turns.tidy < numbers ? planning->turns.tidy + 1 : 1;
        ag_slab *slab = ag_store_find(&layout->store, planning->turns.tidy);
        ag_count_steps(layout, slab ? AG_STEPS_OF_SLAB : 1);
        if (!slab || slab->page->sealed || !slab->has.movable)
            continue;
        slabs--;
        if (slab->has.row)
            tidy_row(planning, slab);
        else
            tidy_slab(planning, slab);
    }
    return passed;
}

/* Where holes are few the highest is found. Otherwise any above `line` will do. */
static void lift_block(ag_planning *planning, ag_layout_block block, int line)
{
    ag_layout *layout = planning->layout;
    ag_site site = ag_block_site(&layout->store, block);
    ag_fit fit;
    if (site.page->holes.bucket_count <= FEW_BUCKETS && !site.page->slabs[AG_ROWS].count) {
        if (ag_choose_higher(layout, site, &fit))
            ag_add_move(planning, block, &fit);
    } else if (ag_inset_edge(site.place, AG_BOTTOM) > line) {
        ag_search above = {.zone = ag_inset_at(0, 0, AG_SPAN, line), .only = site.page};
        ag_move_somewhere(planning, block, above);
    }
}

typedef enum band_outcome { LIFTED, OUT_OF_SLICE, NO_ROOM_ABOVE } band_outcome;

static band_outcome lift_band(ag_planning *planning, ag_site band, int line)
{
    ag_listing listing = ag_list_movable(planning, band, AG_LOWEST_FIRST, &band.page->next_listed);
    size_t next = listing.first, moves = planning->move_count;
    for (; next < listing.end && ag_may_search(planning); next++) {
        ag_layout_block block = ag_listed(planning, next);
        if (ag_is_free_to_move(planning->layout, block) &&
            ag_budget_allows(planning,
                             ag_inset_area(ag_block_place(&planning->layout->store, block))))
            lift_block(planning, block, line);
    }
    ag_end_listing(planning, &listing);
    size_t tried = next - listing.first, moved = planning->move_count - moves;
    if (band.page->block_count > BLOCKS_IN_BAND && tried >= LEAST_TRIED &&
        moved < tried / LEAST_PART_LIFTED)
        return NO_ROOM_ABOVE;
    return (next == listing.end && listing.is_complete) || !moved ? LIFTED : OUT_OF_SLICE;
}

bool ag_lift(ag_planning *planning, ag_layout_page *page)
{
    ag_size whole = ag_inset_size(page->whole);
    /* Where the blocks would end if they left no room at all. */
    int line = (int)ag_divide_up(page->staying, (uint32_t)whole.width);
    int height = 1 + whole.height * BLOCKS_IN_BAND / (int)AG_MAX(page->block_count, BLOCKS_IN_BAND);
    int *bottom = &planning->lift_line;
    if (!planning->layout->config.moves_within_page || !line)
        return true;
    for (*bottom = AG_MIN(AG_OR(*bottom, whole.height), whole.height); ag_may_search(planning);) {
        int top = AG_MAX(*bottom - height, 0);
        ag_site band = {page, ag_inset_at(0, top, whole.width, *bottom - top)};
        band_outcome outcome = lift_band(planning, band, line);
        if (outcome == OUT_OF_SLICE)
            return false;
        *bottom = top > line && outcome == LIFTED ? top : 0;
        if (!*bottom)
            return true;
    }
    return false;
}
