#include "base/assert.h"
#include "layout/state.h"

typedef struct totals {
    uint64_t occupied, staying, blocks, pinned, lag, uncut, slabs, rows;
} totals;

bool ag_layout_block_is(const ag_layout *layout, ag_layout_block block, uint32_t page, ag_rect rect)
{
    const ag_slab *slab = ag_block_find_slab(&layout->store, block);
    return slab && slab->page->index == page &&
           ag_rect_equal(ag_inset_rect(slab->has.places[block % AG_SLAB_BLOCKS]), rect);
}

static const char *validate_row(const ag_slab *row)
{
    ag_inset whole = row->has.row;
    int left = ag_inset_edge(whole, AG_LEFT), filled = 0;
    ag_slots seen = 0;
    for (uint32_t nth = 0; nth < row->has.count; nth++) {
        uint64_t slot = (row->has.sequence >> 4 * nth) % AG_SLAB_BLOCKS;
        ag_inset place = row->has.places[slot];
        AG_VERIFY(ag_inset_holds(whole, place) && ag_inset_edge(place, AG_LEFT) >= left);
        AG_VERIFY(ag_inset_edge(place, AG_TOP) == ag_inset_edge(whole, AG_TOP));
        left = ag_inset_edge(place, AG_RIGHT);
        filled += ag_inset_width(place);
        seen |= ag_slot_bit(slot);
    }
    AG_VERIFY(seen == row->has.used && filled == row->has.filled);
    AG_VERIFY(!seen || row->longest_gap == ag_row_longest_gap(row));
    AG_VERIFY(!seen || ag_inset_holds(row->page->whole, whole));
    AG_VERIFY(!row->next == !(seen && row->longest_gap && row->has.count < AG_SLAB_BLOCKS));
    AG_VERIFY(!row->next || row->bin == ag_gap_bin(row->longest_gap));
    AG_VERIFY(!row->next || row->page->bins->filled[ag_inset_height(whole)] >> row->bin & 1);
    return NULL;
}

static const char *validate_slab(const ag_store *store, const ag_slab *slab, totals *sums)
{
    const ag_slab_contents *has = &slab->has;
    ag_inset bounds = ag_slab_bounds(ag_index_of(slab), slab);
    AG_VERIFY(ag_store_find(store, slab->number) == slab);
    AG_VERIFY(has->count == ag_count_bits(has->used) && (has->used || slab->vacated));
    AG_VERIFY(!((has->movable | has->staying) & ~has->used) && !(has->used & slab->vacated));
    AG_VERIFY(ag_list_is_empty(&slab->lagging) == !(slab->vacated | slab->uncut));
    AG_EACH_BIT(slot, has->used) {
        ag_block_state state = ag_slab_state(slab, slot);
        ag_inset place = has->places[slot];
        AG_VERIFY(ag_inset_holds(bounds, place) && ag_inset_holds(slab->page->whole, place));
        AG_VERIFY((has->movable >> slot & 1) == (state == AG_LIVE));
        AG_VERIFY((has->staying >> slot & 1) == (state < AG_LEAVING));
        sums->occupied += ag_inset_area(place);
        sums->staying += state < AG_LEAVING ? ag_inset_area(place) : 0;
        sums->pinned += state == AG_PINNED;
    }
    sums->blocks += has->count;
    sums->lag += ag_count_bits(slab->vacated) + ag_count_bits(slab->uncut);
    sums->uncut += ag_count_bits(slab->uncut);
    return has->row ? validate_row(slab) : NULL;
}

/* Nothing that has been cut from the holes overlaps this one. */
static const char *validate_hole(ag_layout_page *page, ag_inset hole)
{
    AG_VERIFY(ag_inset_holds(page->mapped, hole));
    ag_site_walk walk = ag_walk_site((ag_site){page, hole});
    for (const ag_slab *slab; (slab = ag_site_next(&walk));) {
        AG_VERIFY(!slab->has.row || slab->uncut);
        AG_EACH_BIT(slot, slab->has.row ? 0 : ag_slab_overlapping(slab, hole) & ~slab->uncut)
            AG_VERIFY(page->has_run && ag_inset_holds(page->run, slab->has.places[slot]));
    }
    return NULL;
}

static const char *validate_page(const ag_store *store, ag_layout_page *page, totals *all)
{
    totals sums = {.lag = page->freed.count + (page->whole != page->mapped)};
    ag_site_walk walk = ag_walk_site((ag_site){page, 0});
    for (const ag_slab *slab; (slab = ag_site_next(&walk)); sums.slabs++) {
        AG_VERIFY(slab->page == page);
        AG_VERIFY_PART(validate_slab(store, slab, &sums));
        sums.rows += slab->has.row != 0;
    }
    AG_VERIFY(sums.occupied == page->occupied && sums.staying == page->staying);
    AG_VERIFY(sums.blocks == page->block_count && sums.pinned == page->pinned_count);
    AG_VERIFY(sums.lag == page->lag && ag_list_is_empty(&page->lagging) == !page->lag);
    AG_VERIFY(sums.uncut == page->uncut);
    AG_VERIFY(sums.rows == page->slabs[AG_ROWS].count);
    AG_VERIFY(sums.slabs - sums.rows == page->slabs[AG_LOOSE].count);
    const ag_bucket *buckets = page->holes.buckets;
    for (const ag_bucket *bucket = buckets; bucket < buckets + page->holes.bucket_count; bucket++)
        for (size_t i = 0; i < bucket->count; i++)
            AG_VERIFY_PART(validate_hole(page, bucket->holes[i]));
    all->blocks += sums.blocks;
    all->lag += sums.lag;
    all->slabs += sums.slabs;
    all->rows += sums.rows;
    return NULL;
}

static const char *validate_order(const ag_page_order *order)
{
    uint64_t area = 0, staying = 0, drained_area = 0;
    for (size_t at = 0; at < order->count; at++) {
        const ag_layout_page *page = order->pages[at];
        uint32_t level = page->rank.level;
        AG_VERIFY(!page->sealed && page->rank.position == at);
        AG_VERIFY(at >= order->above[level] && (!level || at < order->above[level - 1]));
        AG_VERIFY(page->rank.is_stale || page->rank.staying == page->staying);
        area += ag_page_area(page);
        staying += page->rank.staying;
        drained_area += level ? 0 : ag_page_area(page);
    }
    AG_VERIFY(area == order->area && staying == order->staying);
    AG_VERIFY(drained_area == order->drained_area);
    return NULL;
}

const char *ag_layout_validate(const ag_layout *layout)
{
    const ag_store *store = &layout->store;
    totals all = {0};
    size_t unsealed = 0;
    for (size_t index = 0; index < layout->page_capacity; index++) {
        ag_layout_page *page = layout->pages[index];
        if (!page)
            continue;
        AG_VERIFY(page->index == index);
        AG_VERIFY_PART(validate_page(store, page, &all));
        unsealed += !page->sealed;
    }
    AG_VERIFY(all.blocks == store->block_count && all.lag == store->lag);
    AG_VERIFY(all.slabs == store->slab_count && all.rows == store->row_count);
    AG_VERIFY(unsealed == layout->order.count);
    for (size_t i = 0; i < layout->windows.count; i++) {
        const ag_window *window = &layout->windows.items[i];
        const ag_layout_page *page = ag_find_page(layout, window->page);
        AG_VERIFY(page && !page->sealed && ag_inset_holds(page->whole, window->place));
        AG_VERIFY(!window->mover || ag_find_page(layout, window->mover_page));
    }
    return validate_order(&layout->order);
}
