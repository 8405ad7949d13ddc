#include "layout/free_space/page.h"

#include "base/assert.h"

ag_layout_page *ag_page_create(ag_store *store, uint32_t index, ag_inset whole)
{
    ag_layout_page *page = ag_alloc_zeroed(store->work.heap, sizeof *page);
    if (!page)
        return NULL;
    page->index = index;
    page->whole = page->mapped = whole;
    ag_list_init(&page->lagging_slabs);
    ag_list_init(&page->lagging);
    if (ag_holes_reset(&page->holes, store->work.heap, whole))
        return page;
    ag_page_destroy(store, page);
    return NULL;
}

static void add_lag(ag_store *store, ag_layout_page *page, int change)
{
    if (!page->lag && change)
        ag_list_insert_before(&store->lagging_pages, &page->lagging);
    page->lag += (uint32_t)change;
    store->lag += (size_t)change;
    if (!page->lag)
        ag_list_unlink(&page->lagging);
}

void ag_page_destroy(ag_store *store, ag_layout_page *page)
{
    ag_heap *heap = store->work.heap;
    AG_ASSERT(!page->rank.is_stale);
    ag_site_walk walk = ag_walk_site((ag_site){page, 0});
    for (ag_slab *slab; (slab = ag_site_next(&walk));)
        ag_slab_destroy(store, slab);
    add_lag(store, page, -(int)page->lag);
    store->block_count -= page->block_count;
    for (int kind = 0; kind < AG_SLAB_KINDS; kind++)
        ag_slab_index_release(&page->slabs[kind], heap);
    ag_row_bins_release(page->bins, heap);
    ag_insets_release(&page->freed, heap);
    ag_holes_release(&page->holes, heap);
    ag_free(heap, page, sizeof *page);
}

ag_slab *ag_slab_create(ag_store *store, ag_layout_page *page, uint32_t number, ag_inset row)
{
    ag_heap *heap = store->work.heap;
    ag_slab_index *index = &page->slabs[row ? AG_ROWS : AG_LOOSE];
    if (!ag_slab_index_reserve(index, heap) ||
        (row && !ag_row_bins_reserve(&page->bins, heap, ag_inset_height(row))))
        return NULL;
    ag_slab *slab = ag_alloc(heap, sizeof *slab);
    if (!slab)
        return NULL;
    *slab = (ag_slab){.page = page, .number = number, .has.row = row};
    slab->longest_gap = row ? (uint16_t)ag_inset_width(row) : 0;
    ag_list_init(&slab->lagging);
    ag_slab_index_insert(index, slab, row ? row : AG_NOWHERE);
    ag_store_entry(store, number)->slab = slab;
    store->slab_count++;
    store->row_count += row != 0;
    return slab;
}

void ag_slab_destroy(ag_store *store, ag_slab *slab)
{
    ag_slab_set_lag(store, slab, 0, 0);
    if (slab->has.row)
        ag_row_unfile(slab->page->bins, slab);
    else if (slab->next)
        ag_ring_remove(&slab->page->with_room, slab);
    ag_slab_index_remove(ag_index_of(slab), store->work.heap, slab);
    ag_store_return_number(store, slab->number);
    store->slab_count--;
    store->row_count -= slab->has.row != 0;
    ag_free(store->work.heap, slab, sizeof *slab);
}

/* Most have a bit or two. */
static int count_slots(uint32_t slots)
{
    int count = 0;
    for (; slots; slots &= slots - 1)
        count++;
    return count;
}

void ag_slab_set_lag(ag_store *store, ag_slab *slab, ag_slots vacated, ag_slots uncut)
{
    uint32_t before = (uint32_t)slab->uncut << AG_SLAB_BLOCKS | slab->vacated;
    uint32_t after = (uint32_t)uncut << AG_SLAB_BLOCKS | vacated;
    if (!after)
        ag_list_unlink(&slab->lagging);
    else if (!before)
        ag_list_insert_before(&slab->page->lagging_slabs, &slab->lagging);
    add_lag(store, slab->page, count_slots(after & ~before) - count_slots(before & ~after));
    if (uncut != slab->uncut)
        slab->page->uncut += (uint32_t)(count_slots(uncut) - count_slots(slab->uncut));
    slab->vacated = vacated;
    slab->uncut = uncut;
}

void ag_slab_file(ag_slab *slab)
{
    bool has_room = (slab->has.used | slab->vacated) != (ag_slots)UINT32_MAX;
    if (has_room && !slab->next)
        ag_ring_push(&slab->page->with_room, slab);
    else if (!has_room && slab->next)
        ag_ring_remove(&slab->page->with_room, slab);
}

void ag_page_note_freed(ag_store *store, ag_layout_page *page, ag_inset freed)
{
    AG_ASSERT(page->freed.count < page->freed.capacity);
    page->freed.items[page->freed.count++] = freed;
    store->lag_credit += AG_CREDIT_OF_FREE;
    add_lag(store, page, 1);
}

void ag_page_set_whole(ag_store *store, ag_layout_page *page, ag_inset whole)
{
    add_lag(store, page, (whole != page->mapped) - (page->whole != page->mapped));
    page->whole = whole;
}

ag_inset ag_slab_pop_run(const ag_slab *slab, ag_slots *slots)
{
    const ag_inset *places = slab->has.places;
    ag_inset run = slab->has.row ? slab->has.row : places[ag_lowest_bit(*slots)];
    while ((*slots &= *slots - 1) && ag_insets_adjoin(run, places[ag_lowest_bit(*slots)]))
        run = ag_inset_join(run, places[ag_lowest_bit(*slots)]);
    return run;
}

void ag_slab_review(ag_store *store, ag_slab *slab)
{
    if (!slab->has.used) {
        ag_slab_destroy(store, slab);
    } else if (!slab->has.row) {
        AG_EACH_BIT(slot, (ag_slots)~slab->has.used)
            slab->has.places[slot] = AG_NOWHERE;
        ag_slab_set_bounds(ag_index_of(slab), slab, ag_step_min(slab->has.places, AG_NOWHERE));
        ag_slab_file(slab);
    }
}

static void start_again(ag_store *store, ag_layout_page *page)
{
    /* The page has had holes, so this needs no memory. */
    ag_holes_reset(&page->holes, store->work.heap, page->whole);
    add_lag(store, page, -(int)page->freed.count - (page->whole != page->mapped));
    page->mapped = page->whole;
    page->freed.count = 0;
    page->has_run = false;
    ag_site_walk walk = ag_walk_site((ag_site){page, 0});
    for (ag_slab *slab; (slab = ag_site_next(&walk));) {
        ag_slab_set_lag(store, slab, 0, slab->has.row ? 1 : slab->has.used);
        ag_slab_review(store, slab);
        store->work.steps += AG_STEPS_OF_SLAB;
    }
}

bool ag_page_cut_run(ag_store *store, ag_layout_page *page)
{
    if (page->has_run && !ag_holes_take(&page->holes, &store->work, page->run))
        return false;
    page->has_run = false;
    return true;
}

static bool give_freed(ag_store *store, ag_layout_page *page, uint64_t last_step)
{
    ag_hole_work *work = &store->work;
    for (; page->freed.count && work->steps < last_step; page->freed.count--) {
        if (!ag_holes_give(&page->holes, work, page->freed.items[page->freed.count - 1]))
            return false;
        add_lag(store, page, -1);
    }
    AG_EACH_LINK(link, &page->lagging_slabs) {
        ag_slab *slab = AG_CONTAINER(link, ag_slab, lagging);
        if (work->steps >= last_step)
            break;
        if (!slab->vacated)
            continue;
        for (ag_slots rest = slab->vacated; rest; ag_slab_set_lag(store, slab, rest, slab->uncut))
            if (!ag_holes_give(&page->holes, work, ag_slab_pop_run(slab, &rest)))
                return false;
        ag_slab_review(store, slab);
    }
    return true;
}

static bool map_side(ag_store *store, ag_layout_page *page, int side)
{
    ag_inset before = page->mapped;
    ag_inset after = ag_inset_with(before, side, ag_inset_lane(page->whole, side));
    if (after == before)
        return true;
    if (ag_inset_holds(after, before)
            ? !ag_holes_give(&page->holes, &store->work, ag_inset_past(after, before, side))
            : !ag_holes_take(&page->holes, &store->work, ag_inset_past(before, after, side)))
        return false;
    page->mapped = after;
    add_lag(store, page, -(after == page->whole));
    return true;
}

static bool take_uncut(ag_store *store, ag_layout_page *page, uint64_t last_step)
{
    AG_EACH_LINK(link, &page->lagging_slabs) {
        ag_slab *slab = AG_CONTAINER(link, ag_slab, lagging);
        if (store->work.steps >= last_step)
            break;
        for (ag_slots rest = slab->uncut; rest; ag_slab_set_lag(store, slab, 0, rest))
            if (!ag_holes_take(&page->holes, &store->work, ag_slab_pop_run(slab, &rest)))
                return false;
    }
    return true;
}

/* To give a rectangle costs about twice as much as to take one. */
static bool had_better_start_again(const ag_layout_page *page, uint64_t most_steps)
{
    size_t loose = page->slabs[AG_LOOSE].count, rows = page->slabs[AG_ROWS].count;
    uint64_t to_take = AG_MIN(page->block_count, AG_SLAB_BLOCKS * loose + rows);
    return 2 * (uint64_t)(page->lag - page->uncut) > to_take &&
           (to_take + (loose + rows) / 4) * AG_CREDIT_OF_FREE / 2 <= most_steps;
}

/* What is freed comes first, since an uncut block may lie where another has been. */
static bool apply_lag(ag_store *store, ag_layout_page *page, uint64_t last_step)
{
    if (!ag_page_cut_run(store, page) || !give_freed(store, page, last_step))
        return false;
    return !page->lag || store->work.steps >= last_step ||
           (map_side(store, page, AG_RIGHT) && map_side(store, page, AG_BOTTOM) &&
            take_uncut(store, page, last_step));
}

bool ag_page_catch_up(ag_store *store, ag_layout_page *page, uint64_t last_step)
{
    if (had_better_start_again(page, UINT64_MAX))
        start_again(store, page);
    return apply_lag(store, page, last_step);
}

bool ag_page_refresh(ag_store *store, ag_layout_page *page)
{
    uint64_t first_step = store->work.steps, credit = (uint64_t)AG_MAX(store->lag_credit, 0);
    if (!page->lag)
        return ag_page_cut_run(store, page);
    if (had_better_start_again(page, credit))
        start_again(store, page);
    bool must_finish = page->uncut || !ag_inset_holds(page->whole, page->mapped);
    bool done = must_finish ? apply_lag(store, page, UINT64_MAX)
                            : ag_page_cut_run(store, page) && map_side(store, page, AG_RIGHT) &&
                                  map_side(store, page, AG_BOTTOM) &&
                                  give_freed(store, page, first_step + credit);
    store->lag_credit = (int64_t)(credit - AG_MIN(credit, store->work.steps - first_step));
    return done;
}
