/* The life of a block, as the caller sees it. */
#include "base/assert.h"
#include "layout/place/choose.h"
#include "layout/place/rows.h"

/* Rows that are dissolved for adds that find no place. */
enum { ROWS_FOR_ONE_TRY = 16, ROWS_IN_TICK = 96 };

uint64_t ag_layout_rank(uint32_t width, uint32_t height)
{
    return (uint64_t)height << 16 | width;
}

/* Takes the clear window that waits for this size, if there is one. */
static bool find_own_window(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    const ag_window *windows = layout->windows.items;
    for (const ag_window *window = windows; window < windows + layout->windows.count; window++) {
        ag_size own = ag_inset_size(window->place);
        bool matches = ag_size_equal(own, search->size) ||
                       (search->may_rotate && ag_size_equal(own, ag_size_turned(search->size)));
        ag_site site = ag_window_site(layout, window);
        if (window->use == AG_FOR_WAITING && matches && site.page != search->except &&
            ag_inset_holds(search->zone, site.place) && ag_claim(layout, site, fit))
            return true;
    }
    return false;
}

static bool find_beside_windows(ag_layout *layout, const ag_search *given, ag_fit *fit)
{
    if (!layout->windows.count)
        return ag_choose(layout, given, fit);
    /* To land on a page that is being emptied would undo more than to spoil a window. */
    ag_search search = *given;
    for (size_t i = 0; i < layout->windows.count && !given->except; i++)
        if (layout->windows.items[i].evacuating)
            search.except = layout->pages[layout->windows.items[i].mover_page];
    if (find_own_window(layout, given, fit) || ag_choose(layout, &search, fit))
        return true;
    search.into_windows = true;
    search.except = given->except;
    return ag_choose(layout, &search, fit);
}

static bool find_in_zone(ag_layout *layout, ag_search search, ag_inset zone, ag_fit *fit)
{
    search.zone = zone;
    return ag_size_fits((uint32_t)search.size.width, (uint32_t)search.size.height,
                        search.may_rotate, (uint32_t)ag_inset_width(zone),
                        (uint32_t)ag_inset_height(zone)) &&
           find_beside_windows(layout, &search, fit);
}

static bool find_beside_bars(ag_layout *layout, ag_search search, ag_fit *fit)
{
    for (size_t i = 0; i < layout->bar.zone_count; i++)
        if (find_in_zone(layout, search, layout->bar.zones[i], fit))
            return true;
    search.except = layout->bar.page;
    return find_beside_windows(layout, &search, fit);
}

static bool find_place(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    if (layout->bar.page)
        return find_beside_bars(layout, *search, fit);
    return (layout->shrink_goal && find_in_zone(layout, *search, layout->shrink_goal, fit)) ||
           find_beside_windows(layout, search, fit);
}

/* Rows that are a quarter empty give up their gaps before a page is opened. At the cap all do. */
static bool dissolve_for(ag_layout *layout, const ag_search *search)
{
    uint32_t most = AG_MIN(ROWS_IN_TICK - layout->rows_dissolved, ROWS_FOR_ONE_TRY);
    if (!most || !layout->store.row_count || layout->bar.page ||
        ag_free_area(layout) < ag_size_area(search->size))
        return false;
    uint32_t count = ag_dissolve_rows(layout, search, most, search->may_open_page ? 4 : UINT32_MAX);
    layout->rows_dissolved += AG_MAX(count, 1);
    return count;
}

/* An add is not refused while the holes lack what has been freed, however long that takes. */
static bool pay_off_lag(ag_layout *layout, const ag_search *search)
{
    ag_store *store = &layout->store;
    if (!store->lag || store->lag_credit > 0 || search->may_open_page || layout->out_of_memory ||
        ag_free_area(layout) < ag_size_area(search->size))
        return false;
    store->lag_credit = AG_CREDIT_OF_TICK / 8;
    return true;
}

static ag_status place(ag_layout *layout, const ag_search *search, ag_layout_spot *spot)
{
    ag_fit fit;
    layout->out_of_memory = false;
    if (layout->order_stale)
        ag_sort_pages(layout);
    bool found;
    do
        found = find_place(layout, search, &fit);
    while (!found && (pay_off_lag(layout, search) || dissolve_for(layout, search)));
    if (!found || layout->out_of_memory || !ag_occupy(layout, &fit, spot))
        return layout->out_of_memory ? AG_OUT_OF_MEMORY : AG_FULL;
    if (layout->windows.count)
        ag_close_windows_over(layout,
                              fit.starts_row ? (ag_site){fit.site.page, fit.hole} : fit.site);
    fit.site.page->last_add = layout->history.ticks;
    spot->rotated = spot->rect.width != (uint32_t)search->size.width;
    ag_demand_add(&layout->history.demand, search->size);
    return AG_OK;
}

ag_status ag_layout_place(ag_layout *layout, uint32_t width, uint32_t height, bool may_rotate,
                          ag_layout_spot *spot)
{
    ag_search search = {{(int)width, (int)height},
                        .may_rotate = may_rotate,
                        .adding = true,
                        .may_open_page = !ag_at_cap(layout)};
    return place(layout, &search, spot);
}

ag_status ag_layout_place_at_cap(ag_layout *layout, uint32_t width, uint32_t height,
                                 bool may_rotate, ag_layout_spot *spot)
{
    ag_search search = {{(int)width, (int)height}, .may_rotate = may_rotate, .adding = true};
    return place(layout, &search, spot);
}

void ag_layout_want(ag_layout *layout, uint32_t width, uint32_t height, bool waiting)
{
    ag_size size = {(int)width, (int)height};
    /* The caller refuses what can never fit, so this one is meant to be rotated. */
    if (layout->order.count && !ag_size_holds(ag_inset_size(layout->order.pages[0]->whole), size))
        size = ag_size_turned(size);
    ag_demand_want(&layout->history.demand, size, waiting);
}

void ag_layout_open_site(ag_layout *layout, uint32_t page, ag_rect site, uint32_t *most_rows)
{
    const ag_layout_page *found = ag_find_page(layout, page);
    if (!found)
        return;
    ag_inset place = ag_inset_at((int)site.x, (int)site.y, (int)site.width, (int)site.height);
    ag_slab_walk walk = ag_walk_from(&found->slabs[AG_ROWS], place, 0);
    for (ag_slab *row; *most_rows && (row = ag_walk_next(&walk)); --*most_rows)
        if (!ag_row_dissolve(&layout->store, row))
            return;
}

void ag_layout_settle(ag_layout *layout, ag_layout_block block, uint32_t owner, bool pinned)
{
    AG_ASSERT(owner < 1U << AG_OWNER_BITS);
    ag_block_set(&layout->store, block, pinned ? AG_PINNED : AG_LIVE, owner);
    layout->history.events++;
}

void ag_layout_retire(ag_layout *layout, ag_layout_block block)
{
    ag_slab *slab = ag_block_slab(&layout->store, block);
    uint32_t slot = block % AG_SLAB_BLOCKS, area = ag_inset_area(slab->has.places[slot]);
    ag_block_state state = ag_slab_state(slab, slot);
    /* The two ends of a move are no change of the caller's. */
    if (state < AG_LEAVING && state != AG_MOVING_IN) {
        layout->history.demand.removed += area;
        ag_lifetimes_remove(&layout->history.lifetimes, area,
                            ag_slot_age(&layout->store, slab, slot));
    }
    slab->has.since[slot] = layout->store.tick;
    if (slab->page->stuck && area >= slab->page->stuck) {
        slab->page->stuck = 0;
        ag_page_unrank(&layout->store, slab->page);
        ag_note_page_change(layout, slab->page->index);
    }
    ag_block_set(&layout->store, block, AG_RETIRED, 0);
    layout->order_stale = true;
}

void ag_layout_free(ag_layout *layout, ag_layout_block block)
{
    ag_history *history = &layout->history;
    const ag_slab *slab = ag_block_slab(&layout->store, block);
    ag_layout_page *page = slab->page;
    uint32_t slot = block % AG_SLAB_BLOCKS, area = ag_inset_area(slab->has.places[slot]);
    /* Nor is an add that is taken back, as the rest of a group is each time that one misfits. */
    if (ag_slab_state(slab, slot) == AG_ARRIVING)
        history->demand.added -= AG_MIN(history->demand.added, area);
    else if (ag_slab_state(slab, slot) == AG_RETIRED)
        ag_lifetimes_free(&history->lifetimes, ag_slot_age(&layout->store, slab, slot));
    history->freed += area;
    history->events++;
    ag_block_free(&layout->store, block);
    /* Without plans nothing else would close a window whose add has stopped waiting. */
    if (layout->windows.count && !page->block_count)
        ag_close_windows_over(layout, (ag_site){page, page->whole});
}

void ag_layout_tend(ag_layout *layout)
{
    ag_store *store = &layout->store;
    /* If memory runs out, the holes only go on lagging. */
    while (store->lag > AG_MOST_LAG && store->lag_credit > 0)
        if (!ag_page_refresh(store, ag_most_lagging_page(store)))
            return;
}

void ag_layout_tick(ag_layout *layout)
{
    layout->store.tick = (uint16_t)++layout->history.ticks;
    layout->rows_dissolved = 0;
    layout->store.lag_credit = AG_CREDIT_OF_TICK;
    ag_layout_tend(layout);
    ag_demand_tick(&layout->history.demand, layout->order.area);
    ag_sort_pages(layout);
    ag_lifetimes_tick(&layout->history.lifetimes, layout->order.staying);
}
