/* There is no dry run of a whole page. Its largest blocks go first, so if the page cannot be
 * emptied that shows early, and the many small ones have not been touched. */
#include "layout/plan/evacuate.h"

#include "layout/place/rows.h"
#include "layout/plan/clearing.h"
#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

/* How much of the other pages must still be free after they have taken all of one. */
enum {
    PERCENT_TO_START = 5,
    PERCENT_FOR_LAG = 2, /* more for each tick of lag, since adds want room meanwhile */
    PERCENT_TO_MAKE_ROOM = 6,
    PERCENT_TO_MAKE_SMALL_ROOM = 18,
    PERCENT_TO_TRY_ANOTHER = 18,
};

/* A block under this part of a page is small. If it finds no place, the next will not either. */
enum { SMALL_PART = 50 };

/* How much of a page must come free before an attempt that failed is repeated. */
enum { PERCENT_TO_RETRY = 2 };

/* Sprites that last no longer would be gone before a window had paid for itself. */
enum { FLEETING_FRAMES = 7 };

typedef struct source {
    ag_layout_page *page;
    int64_t capacity; /* of the other pages in use */
    int64_t spare;    /* what they would have left */
} source;

static source emptiest(const ag_layout *layout)
{
    const ag_page_order *order = &layout->order;
    ag_layout_page *page = ag_emptiest_page(layout);
    if (!page)
        return (source){0};
    int64_t capacity = (int64_t)(order->area - order->drained_area - ag_page_area(page));
    return (source){page, capacity, capacity - (int64_t)order->staying};
}

static bool spares(const source *from, int percent)
{
    return from->spare * 100 >= from->capacity * percent;
}

static bool may_speculate(const ag_planning *planning, const source *from, int percent)
{
    const ag_layout *layout = planning->layout;
    bool fleeting = layout->history.demand.turnover * FLEETING_FRAMES > layout->order.area;
    return planning->order.thorough || (planning->credit > 0 && !fleeting && spares(from, percent));
}

bool ag_move_off_page(ag_planning *planning, ag_layout_block block)
{
    const ag_layout_page *page = ag_block_slab(&planning->layout->store, block)->page;
    return ag_move_somewhere(planning, block, (ag_search){.skip_drained = true, .except = page});
}

static bool make_room(ag_planning *planning, const source *from, ag_layout_block block)
{
    static const ag_survey_limits quick = {.seeds = 4, .slides = 1, .candidates = 2, .cost = 2};
    static const ag_survey_limits full = {.seeds = 32, .slides = 3, .candidates = 4, .cost = 4};
    ag_inset place = ag_block_place(&planning->layout->store, block);
    ag_survey survey = {
        .size = ag_inset_size(place),
        .most = planning->order.thorough ? full : quick,
        .largest_displaced = ag_inset_area(place) - 1 - ag_inset_area(place) / 8,
        .evacuating = true,
        .except = from->page,
    };
    bool is_small = ag_inset_area(place) <= ag_page_area(from->page) / SMALL_PART;
    return (planning->order.thorough || !ag_belongs_in_row(planning->layout, survey.size)) &&
           may_speculate(planning, from,
                         is_small ? PERCENT_TO_MAKE_SMALL_ROOM : PERCENT_TO_MAKE_ROOM) &&
           ag_open_window_for(planning, &survey, block);
}

static bool movers_wait_on(const ag_layout *layout, const ag_layout_page *page)
{
    for (size_t i = 0; i < layout->windows.count; i++)
        if (layout->windows.items[i].mover && layout->windows.items[i].mover_page == page->index)
            return true;
    return false;
}

static void give_up(ag_planning *planning, const source *from, uint32_t blocker_area)
{
    ag_layout *layout = planning->layout;
    ag_layout_page *page = from->page;
    if (movers_wait_on(layout, page))
        return;
    /* With so much room elsewhere, the next page may do better, and may even go into this one. */
    if (!page->stuck && spares(from, PERCENT_TO_TRY_ANOTHER) && may_speculate(planning, from, 0)) {
        page->stuck = blocker_area;
        ag_page_unrank(&layout->store, page);
        ag_note_page_change(layout, page->index);
    } else {
        planning->evacuate_after =
            layout->history.freed + 1 + ag_page_area(page) / 100 * PERCENT_TO_RETRY;
    }
}

static bool has_lasted(const ag_planning *planning, ag_layout_block block)
{
    const ag_store *store = &planning->layout->store;
    uint32_t age = ag_slot_age(store, ag_block_slab(store, block), block % AG_SLAB_BLOCKS);
    return planning->order.thorough || age >= planning->layout->history.lifetimes.least_age;
}

/* Returns false if the slice ran out first. */
static bool move_listed(ag_planning *planning, const source *from, const ag_listing *listing)
{
    ag_layout *layout = planning->layout;
    for (size_t i = listing->first; i < listing->end; i++) {
        ag_layout_block block = ag_listed(planning, i);
        uint32_t area = ag_inset_area(ag_block_place(&layout->store, block));
        if (!ag_is_free_to_move(layout, block) || !has_lasted(planning, block))
            continue;
        if (!ag_budget_allows(planning, area) || (planning->move_count && !ag_may_search(planning)))
            return false;
        if (ag_move_off_page(planning, block) || make_room(planning, from, block))
            continue;
        /* A search that was cut short shows nothing, unless it had the whole slice to itself. */
        if (layout->out_of_memory || (planning->move_count && !ag_may_search(planning)))
            return false;
        give_up(planning, from, area);
        return true;
    }
    return listing->is_complete;
}

static int percent_to_start(const ag_layout *layout)
{
    int lag = (int)AG_MIN(layout->history.lifetimes.lag, 3);
    return PERCENT_TO_START + PERCENT_FOR_LAG * AG_MAX(lag - 1, 0);
}

bool ag_may_evacuate(const ag_planning *planning, const ag_layout *layout, bool thorough)
{
    source from = emptiest(layout);
    return from.page && !from.page->pinned_count && from.spare >= 0 &&
           (thorough ||
            (!layout->history.lifetimes.fleeting && spares(&from, percent_to_start(layout)) &&
             layout->history.freed >= planning->evacuate_after));
}

bool ag_evacuate(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    for (ag_sort_pages(layout); ag_may_evacuate(planning, layout, planning->order.thorough);
         ag_sort_pages(layout)) {
        source from = emptiest(layout);
        ag_layout_page *page = from.page;
        if (!page || !ag_may_search(planning))
            return !page;
        ag_listing listing = ag_list_movable(planning, (ag_site){page, page->whole},
                                             AG_LARGEST_FIRST, &page->next_listed);
        bool finished = move_listed(planning, &from, &listing);
        ag_end_listing(planning, &listing);
        if (page->staying)
            return finished;
    }
    return true;
}
