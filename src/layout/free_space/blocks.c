#include "layout/free_space/blocks.h"

#include "base/assert.h"

static ag_slab *add_slab(ag_store *store, ag_layout_page *page, ag_inset row)
{
    uint32_t number = ag_store_take_number(store);
    ag_slab *slab = number ? ag_slab_create(store, page, number, row) : NULL;
    if (number && !slab)
        ag_store_return_number(store, number);
    return slab;
}

static ag_layout_block fill_slot(ag_store *store, ag_slab *slab, uint32_t slot, ag_inset place)
{
    ag_layout_page *page = slab->page;
    ag_store_change(store, slab->number);
    slab->has.used |= ag_slot_bit(slot);
    slab->has.staying |= ag_slot_bit(slot);
    slab->has.count++;
    slab->has.places[slot] = place;
    slab->has.tags[slot] = (uint32_t)AG_ARRIVING << AG_OWNER_BITS;
    slab->has.since[slot] = store->tick;
    page->block_count++;
    page->staying += ag_inset_area(place);
    page->occupied += ag_inset_area(place);
    ag_page_unrank(store, page);
    store->block_count++;
    store->work.steps += AG_STEPS_OF_BLOCK;
    return ag_slab_block(slab, slot);
}

static ag_layout_block make_in_row(ag_store *store, ag_slab *row, ag_row_fit fit)
{
    uint32_t slot = ag_lowest_bit(~(uint32_t)row->has.used);
    ag_row_insert(row, slot, fit);
    ag_layout_block block = fill_slot(store, row, slot, fit.place);
    ag_row_file(row->page->bins, row);
    return block;
}

static ag_layout_block make_with_row(ag_store *store, const ag_fit *fit)
{
    ag_layout_page *page = fit->site.page;
    ag_slab *row = ag_page_cut_run(store, page) ? add_slab(store, page, fit->hole) : NULL;
    if (!row)
        return 0;
    if (ag_holes_take(&page->holes, &store->work, fit->hole))
        return make_in_row(store, row, ag_row_find_place(row, ag_inset_size(fit->site.place)));
    ag_slab_destroy(store, row);
    return 0;
}

static ag_layout_block make_loose(ag_store *store, const ag_fit *fit)
{
    ag_layout_page *page = fit->site.page;
    ag_inset place = fit->site.place;
    bool extends =
        page->has_run && page->run_hole == fit->hole && ag_insets_adjoin(page->run, place);
    if (!extends && !ag_page_cut_run(store, page))
        return 0;
    ag_slab *slab = page->with_room ? page->with_room : add_slab(store, page, 0);
    if (!slab)
        return 0;
    page->run = extends ? ag_inset_join(page->run, place) : place;
    page->run_hole = fit->hole;
    page->has_run = true;

    ag_slab_index *index = &page->slabs[AG_LOOSE];
    ag_slab_set_bounds(index, slab, ag_inset_join(ag_slab_bounds(index, slab), place));
    uint32_t slot = ag_lowest_bit(~(uint32_t)(slab->has.used | slab->vacated));
    ag_layout_block block = fill_slot(store, slab, slot, place);
    ag_slab_file(slab);
    return block;
}

ag_layout_block ag_block_make(ag_store *store, const ag_fit *fit)
{
    AG_ASSERT(ag_inset_holds(fit->site.page->whole, fit->site.place));
    if (fit->row)
        return make_in_row(store, fit->row, fit->in_row);
    return fit->starts_row ? make_with_row(store, fit) : make_loose(store, fit);
}

static void set_state(ag_store *store, ag_slab *slab, uint32_t slot, ag_block_state state,
                      uint32_t owner)
{
    AG_ASSERT(slab->has.used & ag_slot_bit(slot));
    ag_layout_page *page = slab->page;
    ag_block_state old = ag_slab_state(slab, slot);
    slab->has.tags[slot] = (uint32_t)state << AG_OWNER_BITS | owner;
    slab->has.movable ^= (ag_slots)(((state == AG_LIVE) != (old == AG_LIVE)) << slot);
    if ((state == AG_PINNED) != (old == AG_PINNED)) {
        page->pinned_count += state == AG_PINNED ? 1 : UINT32_MAX;
        ag_page_unrank(store, page);
    }
    if ((state < AG_LEAVING) != (old < AG_LEAVING)) {
        uint32_t area = ag_inset_area(slab->has.places[slot]);
        slab->has.staying ^= ag_slot_bit(slot);
        page->staying += state < AG_LEAVING ? area : -area;
        ag_page_unrank(store, page);
    }
}

void ag_block_set(ag_store *store, ag_layout_block block, ag_block_state state, uint32_t owner)
{
    ag_slab *slab = ag_store_change(store, block / AG_SLAB_BLOCKS);
    set_state(store, slab, block % AG_SLAB_BLOCKS, state, owner);
}

void ag_block_free(ag_store *store, ag_layout_block block)
{
    ag_slab *slab = ag_store_change(store, block / AG_SLAB_BLOCKS);
    ag_layout_page *page = slab->page;
    uint32_t slot = block % AG_SLAB_BLOCKS;
    ag_slots bit = ag_slot_bit(slot);
    AG_ASSERT(slab->has.used & bit);
    if (slab->has.staying & bit)
        set_state(store, slab, slot, AG_RETIRED, 0);
    if (slab->has.row)
        ag_row_remove(slab, slot);
    slab->has.used ^= bit;
    slab->has.count--;
    page->block_count--;
    page->occupied -= ag_inset_area(slab->has.places[slot]);
    store->block_count--;
    store->work.steps += AG_STEPS_OF_BLOCK;

    if (slab->has.row && slab->has.used) {
        ag_row_file(page->bins, slab);
        return;
    }
    if (slab->has.row) {
        ag_row_unfile(page->bins, slab);
        bit = 1;
    }
    store->lag_credit += slab->has.row ? 4 * AG_CREDIT_OF_FREE : AG_CREDIT_OF_FREE;
    /* What the holes never lost, they need not gain. */
    ag_slab_set_lag(store, slab, slab->vacated | (bit & ~slab->uncut), slab->uncut & ~bit);
    if (!slab->has.used && !slab->vacated)
        ag_slab_destroy(store, slab);
    else if (!slab->has.row)
        ag_slab_file(slab);
}

bool ag_row_dissolve(ag_store *store, ag_slab *row)
{
    ag_heap *heap = store->work.heap;
    ag_layout_page *page = row->page;
    if (!row->has.used)
        return true;
    if (!ag_insets_reserve(&page->freed, heap, AG_MOST_GAPS) ||
        !ag_slab_index_reserve(&page->slabs[AG_LOOSE], heap))
        return false;
    ag_inset gaps[AG_MOST_GAPS];
    if (row->uncut)
        ag_slab_set_lag(store, row, 0, row->has.used);
    else
        for (size_t count = ag_row_list_gaps(row, gaps); count--;)
            ag_page_note_freed(store, page, gaps[count]);
    ag_store_change(store, row->number);
    ag_row_unfile(page->bins, row);
    ag_slab_index_remove(&page->slabs[AG_ROWS], heap, row);
    ag_slab_index_insert(&page->slabs[AG_LOOSE], row, row->has.row);
    row->has.row = 0;
    ag_slab_file(row);
    store->row_count--;
    store->work.steps += AG_SLAB_BLOCKS;
    return true;
}

static bool index_has_block(ag_store *store, const ag_slab_index *index, ag_inset place)
{
    ag_slab_walk walk = ag_walk_from(index, place, 0);
    for (const ag_slab *slab; (slab = ag_walk_next(&walk)); store->work.steps += AG_STEPS_OF_SLAB)
        if (ag_slab_overlapping(slab, place))
            return true;
    return false;
}

bool ag_site_has_block(ag_store *store, ag_site site)
{
    return index_has_block(store, &site.page->slabs[AG_ROWS], site.place) ||
           index_has_block(store, &site.page->slabs[AG_LOOSE], site.place);
}

static ag_status find_hole_around(ag_store *store, ag_site site)
{
    ag_nearby *nearby = &store->work.nearby;
    /* A hole that holds the site holds its first cell, and that has few neighbours. */
    ag_inset cell =
        ag_inset_at(ag_inset_edge(site.place, AG_LEFT), ag_inset_edge(site.place, AG_TOP), 1, 1);
    if (!ag_page_refresh(store, site.page) ||
        !ag_holes_near(&site.page->holes, store->work.heap, cell, nearby))
        return AG_OUT_OF_MEMORY;
    store->work.steps += nearby->steps;
    for (size_t i = 0; i < nearby->holes.count; i++)
        if (ag_inset_holds(nearby->holes.items[i], site.place))
            return AG_OK;
    return AG_FULL;
}

ag_status ag_site_claim(ag_store *store, ag_site site)
{
    const ag_slab_index *rows = &site.page->slabs[AG_ROWS];
    ag_status status = find_hole_around(store, site);
    if (status != AG_FULL || !rows->count || index_has_block(store, rows, site.place))
        return status;
    ag_slab_walk walk = ag_walk_from(rows, site.place, 0);
    for (ag_slab *row; (row = ag_walk_next(&walk));)
        if (!ag_row_dissolve(store, row))
            return AG_OUT_OF_MEMORY;
    return find_hole_around(store, site);
}
