#include "layout/page.h"

ag_layout_page *ag_page_create(ag_page_store *store, uint32_t index, ag_size size)
{
    ag_layout_page *page = ag_alloc_zeroed(store->work.heap, sizeof *page);
    if (!page)
        return NULL;
    page->index = index;
    page->whole = ag_inset_at(0, 0, size.width, size.height);
    if (ag_holes_reset(&page->holes, store->work.heap, page->whole))
        return page;
    ag_page_destroy(store, page);
    return NULL;
}

static void destroy_sheet(ag_page_store *store, ag_sheet *sheet)
{
    store->sheets[sheet->number] = NULL;
    store->first_gap = AG_MIN(store->first_gap, sheet->number);
    ag_free(store->work.heap, sheet, sizeof *sheet);
}

void ag_page_destroy(ag_page_store *store, ag_layout_page *page)
{
    for (ag_sheet *sheet = page->sheets, *next; sheet; sheet = next) {
        next = sheet->next;
        destroy_sheet(store, sheet);
    }
    ag_holes_release(&page->holes, store->work.heap);
    ag_free(store->work.heap, page, sizeof *page);
}

void ag_page_store_release(ag_page_store *store)
{
    ag_space_work_release(&store->work);
    ag_free(store->work.heap, store->sheets, store->sheet_capacity * sizeof *store->sheets);
}

static uint64_t room_of(const ag_sheet *sheet)
{
    return ~(sheet->used | sheet->vacated);
}

static void offer_room(ag_sheet *sheet)
{
    sheet->next_with_room = sheet->page->with_room;
    sheet->page->with_room = sheet;
}

static bool add_sheet(ag_page_store *store, ag_layout_page *page)
{
    size_t number = AG_MAX(store->first_gap, 1);
    while (number < store->sheet_capacity && store->sheets[number])
        number++;
    if (!AG_GROW(store->work.heap, store->sheets, store->sheet_capacity, number + 1))
        return false;
    ag_sheet *sheet = ag_alloc_zeroed(store->work.heap, sizeof *sheet);
    if (!sheet)
        return false;
    sheet->page = page;
    sheet->number = (uint32_t)number;
    sheet->next = page->sheets;
    page->sheets = store->sheets[number] = sheet;
    store->first_gap = number + 1;
    offer_room(sheet);
    return true;
}

/* Whether two rectangles that do not overlap make one. */
static bool adjoin(ag_inset a, ag_inset b)
{
    return ag_inset_area(ag_inset_join(a, b)) == ag_inset_area(a) + ag_inset_area(b);
}

/* Takes from `slots` its first, and those after it that make one rectangle with it. */
static ag_inset pop_run(const ag_sheet *sheet, uint64_t *slots)
{
    ag_inset run = sheet->places[ag_lowest_bit(*slots)];
    while ((*slots &= *slots - 1) && adjoin(run, sheet->places[ag_lowest_bit(*slots)]))
        run = ag_inset_join(run, sheet->places[ag_lowest_bit(*slots)]);
    return run;
}

static bool give_vacated(ag_page_store *store, ag_layout_page *page)
{
    for (ag_sheet *sheet; (sheet = page->with_vacated); page->with_vacated = sheet->next_vacated)
        for (uint64_t rest = sheet->vacated; rest; sheet->vacated = rest) {
            if (!ag_space_give(&page->holes, &store->work, pop_run(sheet, &rest)))
                return false;
            if (!room_of(sheet))
                offer_room(sheet);
        }
    page->vacated_count = 0;
    return true;
}

static void forget_vacated(ag_page_store *store, ag_layout_page *page)
{
    page->with_room = page->with_vacated = NULL;
    page->vacated_count = 0;
    for (ag_sheet **link = &page->sheets, *sheet; (sheet = *link);) {
        sheet->vacated = 0;
        if (!sheet->used) {
            *link = sheet->next;
            destroy_sheet(store, sheet);
            continue;
        }
        if (room_of(sheet))
            offer_room(sheet);
        link = &sheet->next;
    }
}

static bool start_again(ag_page_store *store, ag_layout_page *page)
{
    forget_vacated(store, page);
    page->has_run = false;
    page->lost = true;
    if (!ag_holes_reset(&page->holes, store->work.heap, page->whole))
        return false;
    for (ag_sheet *sheet = page->sheets; sheet; sheet = sheet->next)
        for (uint64_t rest = sheet->used; rest;)
            if (!ag_space_take(&page->holes, &store->work, pop_run(sheet, &rest)))
                return false;
    page->lost = false;
    return true;
}

static bool cut_run(ag_page_store *store, ag_layout_page *page)
{
    if (page->has_run && !ag_space_take(&page->holes, &store->work, page->run))
        return false;
    page->has_run = false;
    return true;
}

bool ag_page_catch_up(ag_page_store *store, ag_layout_page *page)
{
    if (page->lost || page->vacated_count > page->block_count)
        return start_again(store, page);
    return cut_run(store, page) && give_vacated(store, page);
}

ag_layout_block ag_page_add_block(ag_page_store *store, const ag_fit *fit)
{
    ag_layout_page *page = fit->site.page;
    ag_inset place = fit->site.place;
    bool extends = page->has_run && page->run_hole == fit->hole && adjoin(page->run, place);
    if ((!page->with_room && !add_sheet(store, page)) || (!extends && !cut_run(store, page)))
        return 0;
    page->run = extends ? ag_inset_join(page->run, place) : place;
    page->run_hole = fit->hole;
    page->has_run = true;

    ag_sheet *sheet = page->with_room;
    uint32_t slot = ag_lowest_bit(room_of(sheet));
    sheet->bounds = sheet->used ? ag_inset_join(sheet->bounds, place) : place;
    sheet->used |= UINT64_C(1) << slot;
    sheet->places[slot] = place;
    sheet->tags[slot] = (uint32_t)AG_ARRIVING << AG_OWNER_BITS;
    if (!room_of(sheet))
        page->with_room = sheet->next_with_room;
    page->block_count++;
    page->staying += ag_inset_area(place);
    page->occupied += ag_inset_area(place);
    return ag_sheet_block(sheet, slot);
}

void ag_block_set(ag_page_store *store, ag_layout_block block, ag_block_state state, uint32_t owner)
{
    ag_sheet *sheet = ag_block_sheet(store, block);
    uint32_t slot = block % AG_SHEET_BLOCKS, area = ag_inset_area(sheet->places[slot]);
    ag_block_state old = ag_sheet_state(sheet, slot);
    sheet->page->staying += area * (state < AG_LEAVING) - area * (old < AG_LEAVING);
    sheet->page->pinned_count += (uint32_t)((state == AG_PINNED) - (old == AG_PINNED));
    if (state == AG_RETIRED && area >= sheet->page->stuck)
        sheet->page->stuck = 0;
    sheet->movable ^= (uint64_t)((state == AG_LIVE) != (old == AG_LIVE)) << slot;
    sheet->tags[slot] = (uint32_t)state << AG_OWNER_BITS | owner;
}

void ag_block_free(ag_page_store *store, ag_layout_block block)
{
    ag_sheet *sheet = ag_block_sheet(store, block);
    ag_layout_page *page = sheet->page;
    uint32_t slot = block % AG_SHEET_BLOCKS;
    if (ag_sheet_state(sheet, slot) != AG_RETIRED)
        ag_block_set(store, block, AG_RETIRED, 0);
    if (!sheet->vacated) {
        sheet->next_vacated = page->with_vacated;
        page->with_vacated = sheet;
    }
    sheet->used ^= UINT64_C(1) << slot;
    sheet->vacated |= UINT64_C(1) << slot;
    page->block_count--;
    page->vacated_count++;
    page->occupied -= ag_inset_area(sheet->places[slot]);
}
