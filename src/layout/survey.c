/* A site starts in a corner of one of the holes that would cover most of it. If it then lies on a
 * large block, it slides off by the shortest way, a few times. The sliding looks only at the large
 * blocks, and few sites get so far as to be priced against all the others. */
#include "layout/survey.h"

#include "layout/contact.h"
#include "layout/moves.h"

enum { MOST_PAGES = 4 };

#define PROHIBITIVE (UINT64_C(1) << 44)

typedef struct surveyor {
    ag_layout *layout;
    const ag_survey *survey;
    ag_prospect *prospects;
    uint64_t area;
    uint64_t cost_to_beat; /* 0 once the search is over */
    size_t count;
    ag_layout_page *page;
    size_t fixed_count; /* the obstacles start with those that cannot be evicted */
} surveyor;

/* A large block costs more than its area, since it is less likely to find another place. */
static uint64_t eviction_cost(const surveyor *self, ag_inset place)
{
    uint64_t area = ag_inset_area(place);
    if (area > self->survey->largest_evicted)
        return PROHIBITIVE;
    return area + 2 * area * AG_MIN(area, self->area) / self->area;
}

static uint64_t looseness_cost(const surveyor *self, ag_inset place)
{
    if (!self->survey->diligence.snug)
        return 0;
    int looseness = ag_looseness(&self->layout->obstacles, (ag_site){self->page, place});
    return self->area * 3 / 2 * (uint64_t)looseness / AG_WHOLE_OUTLINE;
}

static bool is_fixed(const ag_layout *layout, ag_block_state state)
{
    return state == AG_ARRIVING || state == AG_PINNED ||
           (state == AG_RETIRED && layout->wary_plans);
}

static bool list_obstacles(surveyor *self)
{
    ag_layout *layout = self->layout;
    ag_insets *list = &layout->obstacles;
    list->count = 0;
    if (!ag_had_memory(layout, ag_insets_reserve(list, ag_layout_heap(layout), AG_MAX_WINDOWS)))
        return false;
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].site.page == self->page)
            list->items[list->count++] = layout->windows[i].site.place;
    for (const ag_sheet *sheet = self->page->sheets; sheet; sheet = sheet->next) {
        if (!ag_had_memory(layout,
                           ag_insets_reserve(list, ag_layout_heap(layout), AG_SHEET_BLOCKS)))
            return false;
        AG_EACH_BIT(slot, sheet->used & ~sheet->movable)
            if (is_fixed(layout, ag_sheet_state(sheet, slot)))
                list->items[list->count++] = sheet->places[slot];
    }
    self->fixed_count = list->count;
    return ag_list_large(layout, self->page,
                         ag_size_part(self->survey->size, self->survey->diligence.snug ? 2 : 6));
}

/* Adds up the obstacles under `place`, and names the dearest. */
static uint64_t obstacle_cost(const surveyor *self, ag_inset place, ag_inset *dearest)
{
    const ag_insets *list = &self->layout->obstacles;
    uint64_t total = 0, most = 0;
    AG_EACH_HOLDING(i, list->items, list->count, ag_inset_inverse(place)) {
        uint64_t cost = i < self->fixed_count ? PROHIBITIVE : eviction_cost(self, list->items[i]);
        *dearest = cost > most ? list->items[i] : *dearest;
        most = AG_MAX(most, cost);
        total = AG_MIN(total + cost, PROHIBITIVE);
    }
    self->layout->left.effort -= AG_EFFORT_OF_SCAN * (int64_t)(2 + list->count / AG_SCAN_MOST);
    return total;
}

static void add_prospect(surveyor *self, ag_prospect prospect)
{
    /* An equal cost is most likely the same blocks again. */
    for (size_t i = 0; i < self->count; i++)
        if (self->prospects[i].cost == prospect.cost)
            return;
    size_t most = self->survey->diligence.prospects;
    size_t at = self->count < most ? self->count++ : most - 1;
    for (; at && self->prospects[at - 1].cost > prospect.cost; at--)
        self->prospects[at] = self->prospects[at - 1];
    self->prospects[at] = prospect;
    bool bargain =
        prospect.cost <= self->area * 3 / 4 && self->survey->diligence.seeds < AG_MOST_SEEDS;
    if (bargain)
        self->cost_to_beat = 0;
    else if (self->count == most)
        self->cost_to_beat = self->prospects[most - 1].cost;
}

static void price(surveyor *self, ag_inset place, uint64_t of_obstacles)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->prospects[i].site.place == place && self->prospects[i].site.page == self->page)
            return;
    uint64_t cost = looseness_cost(self, place);
    if (cost + of_obstacles >= self->cost_to_beat)
        return;
    for (const ag_sheet *sheet = self->page->sheets; sheet; sheet = sheet->next) {
        AG_EACH_BIT(slot, sheet->movable & ag_sheet_overlapping(sheet, place))
            cost += eviction_cost(self, sheet->places[slot]);
        self->layout->left.effort -= AG_EFFORT_OF_SCAN;
        if (cost >= self->cost_to_beat)
            return;
    }
    add_prospect(self, (ag_prospect){{self->page, place}, cost});
}

static bool slide_off(ag_inset *place, ag_inset obstacle, ag_inset whole)
{
    int shortest = INT32_MAX, toward = 0;
    for (int side = 0; side < AG_SIDES; side++) {
        int way = AG_SPAN - ag_inset_lane(*place, side ^ 2) - ag_inset_lane(obstacle, side);
        if (way < shortest && ag_inset_lane(*place, side) - way >= ag_inset_lane(whole, side)) {
            shortest = way;
            toward = side;
        }
    }
    if (shortest == INT32_MAX)
        return false;
    *place += ((uint64_t)shortest << 16 * (toward ^ 2)) - ((uint64_t)shortest << 16 * toward);
    return true;
}

/* The start nearest to `start` that is on the page, and on the grid if it must be. */
static int allowed_start(const surveyor *self, int start, int length, int page_length)
{
    start = AG_MAX(start, 0);
    if (!self->survey->on_grid)
        return AG_MIN(start, page_length - length);
    return AG_MIN((start + length / 2) / length, page_length / length - 1) * length;
}

static void explore(surveyor *self, int x, int y)
{
    ag_size size = self->survey->size, page = ag_inset_size(self->page->whole);
    ag_inset best = 0, dearest = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t slides = self->survey->diligence.slides;; slides--) {
        ag_inset place =
            ag_inset_at(allowed_start(self, x, size.width, page.width),
                        allowed_start(self, y, size.height, page.height), size.width, size.height);
        uint64_t cost = obstacle_cost(self, place, &dearest);
        best = cost < least ? place : best;
        least = AG_MIN(least, cost);
        if (!cost || !slides || !slide_off(&place, dearest, self->page->whole))
            break;
        x = ag_inset_edge(place, AG_LEFT);
        y = ag_inset_edge(place, AG_TOP);
    }
    if (least < self->cost_to_beat)
        price(self, best, least);
}

/* Of the holes of at least that size, those that would cover the most of the site, best first. */
static size_t list_seeds(surveyor *self, ag_size least, ag_inset *seeds)
{
    ag_holes *holes = &self->page->holes;
    ag_size size = self->survey->size;
    uint32_t covers[AG_MOST_SEEDS];
    size_t count = 0, most = AG_MAX(self->survey->diligence.seeds, 1);
    ag_size_search search;
    ag_size_search_start(&search);
    for (size_t fitting; (fitting = ag_holes_fitting(holes, least, &search));) {
        const ag_inset *found = search.found;
        self->layout->left.effort -= AG_EFFORT_OF_SCAN + (int64_t)fitting;
        for (const ag_inset *hole = found; hole < found + fitting; hole++) {
            uint32_t cover = (uint32_t)(AG_MIN(ag_inset_width(*hole), size.width) *
                                        AG_MIN(ag_inset_height(*hole), size.height));
            if (count == most && cover <= covers[most - 1])
                continue;
            size_t at = count < most ? count++ : most - 1;
            for (; at && covers[at - 1] < cover; at--) {
                covers[at] = covers[at - 1];
                seeds[at] = seeds[at - 1];
            }
            covers[at] = cover;
            seeds[at] = *hole;
        }
        if (count == most && covers[most - 1] == self->area)
            break;
    }
    return count;
}

static void survey_page(surveyor *self)
{
    ag_inset seeds[AG_MOST_SEEDS + 1];
    ag_size size = self->survey->size;
    size_t count = list_seeds(self, ag_size_part(size, 8), seeds);
    if (count < self->survey->diligence.seeds)
        count = list_seeds(self, (ag_size){1, 1}, seeds);
    /* A full page has no holes, but it has corners. */
    if (count < self->survey->diligence.seeds)
        seeds[count++] = self->page->whole;
    for (size_t i = 0; i < count && (!i || self->layout->left.effort > 0); i++)
        for (int corner = 0; corner < 4 && self->cost_to_beat; corner++)
            explore(self, ag_corner_x(seeds[i], size, corner), ag_corner_y(seeds[i], size, corner));
}

static bool is_worth_surveying(const ag_survey *survey, const ag_layout_page *page)
{
    uint32_t room = ag_page_area(page) - page->staying;
    return page != survey->except && ag_size_holds(ag_inset_size(page->whole), survey->size) &&
           !(survey->evacuating && (!page->staying || room < ag_size_area(survey->size)));
}

size_t ag_run_survey(ag_layout *layout, const ag_survey *survey, ag_prospect *prospects)
{
    uint64_t area = ag_size_area(survey->size);
    surveyor self = {layout, survey, prospects, area,
                     .cost_to_beat = survey->diligence.dearest * area};
    size_t pages = layout->order_count, pages_left = layout->left.thorough ? pages : MOST_PAGES;
    /* The emptiest pages; but where there are many, every other survey takes a further stretch. */
    size_t skipped = 0;
    if (pages > 2 * MOST_PAGES && ++layout->turns.survey % 2)
        skipped = (size_t)layout->turns.survey / 2 * MOST_PAGES;
    for (size_t i = 0; i < pages && pages_left && self.cost_to_beat && ag_may_search(layout); i++) {
        self.page = layout->order[pages - 1 - (skipped + i) % pages];
        if (!is_worth_surveying(survey, self.page))
            continue;
        pages_left--;
        if (ag_catch_up(layout, self.page) && list_obstacles(&self))
            survey_page(&self);
    }
    return self.count;
}
