#include "layout/planners.h"

#include "layout/choose.h"
#include "layout/contact.h"
#include "layout/moves.h"

/* Shares of a block's outline. */
enum { LOOSE = 400, LEAST_GAIN = 100 };

static int exposure_of(ag_layout *layout, ag_site site)
{
    layout->left.effort -= AG_EFFORT_OF_CORNERS / 2;
    return ag_exposure(ag_holes_around(layout, site), site.place);
}

/* Each move shortens the border between blocks and free space, which turns slivers into holes. */
static void tidy_block(ag_layout *layout, ag_site site, ag_layout_block block)
{
    int exposure = exposure_of(layout, site);
    ag_search search = {.size = ag_inset_size(site.place)};
    ag_fit fit;
    if (exposure < LOOSE || !ag_choose_on(layout, site.page, &search, &fit))
        return;
    /* A place beside the block itself seems more snug than it would be. */
    bool beside = ag_inset_holds(fit.site.place, ag_inset_halo(site.place));
    if (!beside && exposure_of(layout, fit.site) + LEAST_GAIN < exposure)
        ag_add_move(layout, block, &fit);
}

void ag_tidy(ag_layout *layout, size_t sheets)
{
    const ag_page_store *store = &layout->store;
    size_t unvisited = layout->config.moves_within_page ? store->sheet_capacity : 0;
    for (; unvisited && sheets && ag_may_search(layout); unvisited--) {
        const ag_sheet *sheet = store->sheets[layout->turns.tidy++ % store->sheet_capacity];
        if (!sheet || sheet->page->sealed)
            continue;
        sheets--;
        AG_EACH_BIT(slot, sheet->movable)
            if (ag_budget_allows(layout, ag_inset_area(sheet->places[slot])))
                tidy_block(layout, (ag_site){sheet->page, sheet->places[slot]},
                           ag_sheet_block(sheet, slot));
    }
}

void ag_lift(ag_layout *layout, ag_layout_page *page)
{
    if (!layout->config.moves_within_page)
        return;
    ag_listing listing = ag_list_movable(layout, (ag_site){page, page->whole}, AG_LOWEST_FIRST);
    for (size_t i = listing.first; i < listing.end && ag_may_search(layout); i++) {
        ag_layout_block block = ag_listed(layout, i);
        ag_site site = {page, ag_block_place(&layout->store, block)};
        ag_fit fit;
        if (ag_budget_allows(layout, ag_inset_area(site.place)) &&
            ag_choose_higher(layout, site, &fit))
            ag_add_move(layout, block, &fit);
    }
    ag_end_listing(layout, listing);
}
