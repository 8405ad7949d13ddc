#include "layout/plan/copy.h"

enum {
    SLABS_IN_MESSAGE = 512, /* and twice those that changed since the last, if that was recent */
    FEW_TICKS = 2,
    FEW_SLABS = 32,
    STEPS_TO_CATCH_UP = 100000,
    STEPS_FOR_SLAB = 1000, /* more for each of a message, so that the copy outruns the changes */
};

static void release_slab_records(ag_copy *copy, ag_heap *heap)
{
    ag_free(heap, copy->slabs, copy->slab_capacity * sizeof *copy->slabs);
    copy->slabs = NULL;
    copy->slab_capacity = 0;
}

void ag_copy_release(ag_copy *copy, ag_heap *heap)
{
    ag_layout_destroy(copy->layout);
    ag_free(heap, copy->pages, copy->page_capacity * sizeof *copy->pages);
    release_slab_records(copy, heap);
}

bool ag_copy_is_oversized(const ag_copy *copy, const ag_layout *original)
{
    size_t most = 2 * original->store.slab_count + FEW_SLABS;
    return copy->layout &&
           (copy->layout->store.slab_count > most || copy->slab_capacity > 2 * most ||
            copy->layout->order.count > 2 * original->order.count + 1);
}

/* ---- Sending ---- */

/* What a message that was not received has to say must be said again. */
static void take_back_message(ag_copy *copy, ag_layout *original)
{
    for (; copy->page_count; copy->page_count--)
        ag_note_page_change(original, copy->pages[copy->page_count - 1].index);
    for (; copy->slab_count; copy->slab_count--) {
        uint32_t number = copy->slabs[copy->slab_count - 1].number;
        ag_store_change(number <= original->store.last_number ? &original->store
                                                              : &copy->layout->store,
                        number);
    }
}

static bool send_pages(ag_copy *copy, ag_layout *original)
{
    for (uint32_t word = 0; word < AG_MAX_PAGES / 64; word++) {
        uint64_t changed = original->changed_pages[word] | copy->layout->changed_pages[word];
        if (!changed)
            continue;
        if (!AG_GROW(ag_layout_heap(original), copy->pages, copy->page_capacity,
                     copy->page_count + ag_count_bits(changed)))
            return false;
        AG_EACH_BIT(bit, changed) {
            uint32_t index = 64 * word + (uint32_t)bit;
            const ag_layout_page *page = ag_find_page(original, index);
            copy->pages[copy->page_count++] =
                page ? (ag_page_record){index, page->stuck, page->serial, page->whole, page->sealed}
                     : (ag_page_record){.index = index};
        }
        original->changed_pages[word] = copy->layout->changed_pages[word] = 0;
    }
    return true;
}

static bool send_slabs(ag_copy *copy, ag_layout *original, ag_store *changed, size_t most)
{
    while (changed->first_changed && copy->slab_count < most) {
        if (!AG_GROW(ag_layout_heap(original), copy->slabs, copy->slab_capacity,
                     copy->slab_count + 1))
            return false;
        ag_slab_record *record = &copy->slabs[copy->slab_count++];
        record->number = ag_store_take_changed(changed);
        const ag_slab *slab = ag_store_find(&original->store, record->number);
        record->has.used = 0;
        if (slab) {
            record->page = slab->page->index;
            record->has = slab->has;
        }
    }
    return true;
}

bool ag_copy_send(ag_copy *copy, ag_layout *original)
{
    ag_store *store = &original->store;
    if (!copy->layout &&
        ag_layout_create(ag_layout_heap(original), &original->config, &copy->layout) != AG_OK)
        return false;
    bool follows_closely =
        copy->is_behind ||
        (copy->change_count && original->history.ticks - copy->history.ticks <= FEW_TICKS);
    size_t recent = follows_closely ? (size_t)(store->change_count - copy->change_count) : 0;
    take_back_message(copy, original);
    copy->change_count = store->change_count;
    if (!send_pages(copy, original) ||
        !send_slabs(copy, original, &copy->layout->store, SIZE_MAX) ||
        !send_slabs(copy, original, store, copy->slab_count + SLABS_IN_MESSAGE + 2 * recent))
        return false;
    copy->is_complete = !store->first_changed;
    copy->is_behind = true;
    copy->last_number = store->last_number;
    copy->config = original->config;
    copy->history = original->history;
    copy->windows = original->windows;
    copy->shrink_goal = original->shrink_goal;
    return true;
}

/* ---- Receiving ---- */

static bool receive_page(ag_layout *layout, const ag_page_record *record)
{
    ag_layout_page *page = ag_find_page(layout, record->index);
    if (page && page->serial != record->serial)
        ag_layout_close_page(layout, record->index);
    if (!record->serial)
        return true;
    ag_rect size = ag_inset_rect(record->whole);
    if (!ag_find_page(layout, record->index) &&
        ag_layout_open_page(layout, record->index, size.width, size.height) != AG_OK)
        return false;
    page = layout->pages[record->index];
    page->serial = record->serial;
    page->stuck = record->stuck;
    ag_page_unrank(&layout->store, page);
    if (page->whole != record->whole)
        ag_set_page_size(layout, page, record->whole);
    if (record->sealed)
        ag_layout_seal_page(layout, record->index);
    return true;
}

/* `sign` is 1, or all ones to take them away. */
static void count_blocks(ag_store *store, const ag_slab *slab, uint64_t slots, uint32_t sign)
{
    ag_layout_page *page = slab->page;
    AG_EACH_BIT(slot, slots & slab->has.used) {
        uint32_t area = sign * ag_inset_area(slab->has.places[slot]);
        page->occupied += area;
        page->staying += slab->has.staying >> slot & 1 ? area : 0;
        page->pinned_count += ag_slab_state(slab, slot) == AG_PINNED ? sign : 0;
        page->block_count += sign;
        store->block_count += (size_t)(int32_t)sign;
    }
    ag_page_unrank(store, page);
}

/* Has the holes gain the places of these slots, and of those that were vacated. */
static bool free_slots(ag_store *store, ag_slab *slab, ag_slots slots)
{
    ag_layout_page *page = slab->page;
    if (!(slots | slab->vacated))
        return true;
    if (!ag_insets_reserve(&page->freed, store->work.heap, AG_SLAB_BLOCKS))
        return false;
    for (ag_slots rest = (slots & ~slab->uncut) | slab->vacated; rest;)
        ag_page_note_freed(store, page, ag_slab_pop_run(slab, &rest));
    ag_slab_set_lag(store, slab, 0, slab->uncut & ~slots);
    return true;
}

static bool drop_slab(ag_store *store, ag_slab *slab)
{
    if (!free_slots(store, slab, slab->has.row ? 1 : slab->has.used))
        return false;
    count_blocks(store, slab, slab->has.used, UINT32_MAX);
    ag_slab_destroy(store, slab);
    return true;
}

static bool update_slab(ag_store *store, ag_slab *slab, const ag_slab_contents *has)
{
    ag_slots replaced = slab->has.used ^ has->used, changed = 0;
    AG_EACH_BIT(slot, slab->has.used & has->used) {
        replaced |= (ag_slots)((slab->has.places[slot] != has->places[slot]) << slot);
        changed |= (ag_slots)((slab->has.tags[slot] != has->tags[slot]) << slot);
    }
    if (!has->row && !free_slots(store, slab, replaced & slab->has.used))
        return false;
    count_blocks(store, slab, replaced | changed, UINT32_MAX);
    slab->has = *has;
    count_blocks(store, slab, replaced | changed, 1);
    if (replaced && has->row) {
        slab->longest_gap = ag_row_longest_gap(slab);
        ag_row_file(slab->page->bins, slab);
    } else if (!has->row) {
        ag_slab_set_lag(store, slab, 0, slab->uncut | (replaced & has->used));
        ag_slab_review(store, slab);
    }
    return true;
}

static bool receive_slab(ag_layout *layout, const ag_slab_record *record)
{
    ag_store *store = &layout->store;
    ag_slab *slab = ag_store_find(store, record->number);
    ag_layout_page *page = record->has.used ? layout->pages[record->page] : NULL;
    if (slab && slab->has.used && slab->page == page && slab->has.row == record->has.row)
        return update_slab(store, slab, &record->has);
    if (slab && !drop_slab(store, slab))
        return false;
    if (!page)
        return true;
    if (!ag_store_reserve_number(store, record->number))
        return false;
    slab = ag_slab_create(store, page, record->number, record->has.row);
    if (slab && record->has.row)
        ag_slab_set_lag(store, slab, 0, 1);
    return slab && update_slab(store, slab, &record->has);
}

/* Whatever is left in the message if memory runs out is sent again. */
static bool receive_records(ag_copy *copy)
{
    ag_layout *layout = copy->layout;
    layout->windows.count = 0;
    for (; copy->page_count; copy->page_count--) {
        uint32_t index = copy->pages[copy->page_count - 1].index;
        if (!receive_page(layout, &copy->pages[copy->page_count - 1]))
            return false;
        layout->changed_pages[index / 64] = 0;
    }
    for (; copy->slab_count; copy->slab_count--)
        if (!receive_slab(layout, &copy->slabs[copy->slab_count - 1]))
            return false;
    return true;
}

ag_status ag_copy_receive(ag_copy *copy)
{
    ag_layout *layout = copy->layout;
    ag_store *store = &layout->store;
    uint64_t last_step = store->work.steps + STEPS_TO_CATCH_UP + STEPS_FOR_SLAB * copy->slab_count;
    if (!receive_records(copy))
        return AG_OUT_OF_MEMORY;
    if (copy->slab_capacity > 2 * store->slab_count + FEW_SLABS)
        release_slab_records(copy, store->work.heap);
    /* Until it has every change, a block that has come may overlap one that has gone. */
    if (!copy->is_complete)
        return AG_PENDING;
    while (store->lag > AG_MOST_LAG && store->work.steps < last_step)
        if (!ag_page_catch_up(store, ag_most_lagging_page(store), last_step))
            return AG_OUT_OF_MEMORY;
    if (store->lag > AG_MOST_LAG)
        return AG_PENDING;
    /* The slabs that the planner makes take numbers that the pump has never used. */
    store->first_unused = 0;
    store->last_number = copy->last_number;
    store->lag_credit = INT32_MAX;
    store->tick = (uint16_t)copy->history.ticks;
    layout->config = copy->config;
    layout->history = copy->history;
    layout->windows = copy->windows;
    layout->shrink_goal = copy->shrink_goal;
    copy->is_behind = false;
    return AG_OK;
}
