/* A site starts in a corner of one of the holes that would cover most of it. If it then lies on a
 * large block, it slides off by the shortest way, a few times. The sliding looks only at the large
 * blocks, and few sites get so far as to be priced against all the others. */
#include "layout/survey.h"

#include "layout/moves.h"

enum {
    MOST_PAGES = 8,
};
#define SLIDES 3
#define OBSTACLE_FRACTION ((int)6)

#define PROHIBITIVE (UINT64_C(1) << 48)

typedef struct surveyor {
    ag_layout *layout;
    const ag_survey *survey;
    ag_layout_page *page;
    uint32_t area;
    size_t fixed_count; /* the obstacles start with those that cannot be evicted */
    ag_prospect *prospects;
    size_t count;
    uint64_t cost_to_beat;
} surveyor;

/* A large block costs more than its area, since it is less likely to find another place. */
static uint64_t eviction_cost(const surveyor *self, ag_inset place)
{
    uint64_t area = ag_inset_area(place);
    if (area > self->survey->largest_evicted)
        return PROHIBITIVE;
    return area + (uint64_t)((float)area * (float)area * ((float)2 / (float)self->area));
}

static uint64_t immovable_slots(const ag_layout *layout, const ag_sheet *sheet)
{
    uint64_t slots = 0;
    AG_EACH_BIT(slot, sheet->used & ~sheet->movable)
    {
        ag_block_state state = ag_sheet_state(sheet, slot);
        bool stays = state == AG_ARRIVING || state == AG_PINNED ||
                     (state == AG_RETIRED && layout->wary_plans);
        slots |= (uint64_t)stays << slot;
    }
    return slots;
}

static bool list_obstacles(surveyor *self)
{
    ag_layout *layout = self->layout;
    ag_insets *list = &layout->obstacles;
    ag_size large = {1 + self->survey->size.width / OBSTACLE_FRACTION,
                     1 + self->survey->size.height / OBSTACLE_FRACTION};
    list->count = 0;
    if (!ag_insets_reserve(list, ag_layout_heap(layout), AG_MAX_WINDOWS + self->page->block_count))
        return ag_had_memory(layout, false);
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].site.page == self->page)
            list->items[list->count++] = layout->windows[i].site.place;
    for (const ag_sheet *sheet = self->page->sheets; sheet; sheet = sheet->next)
        AG_EACH_BIT(slot, immovable_slots(layout, sheet))
    list->items[list->count++] = sheet->places[slot];
    self->fixed_count = list->count;
    for (const ag_sheet *sheet = self->page->sheets; sheet; sheet = sheet->next)
        AG_EACH_BIT(slot, sheet->movable & ag_scan_fitting(sheet->places, AG_SHEET_BLOCKS, large))
    list->items[list->count++] = sheet->places[slot];
    layout->left.effort -= self->page->block_count / 8;
    return true;
}

/* Adds up the obstacles under `place`, and names the dearest. */
static uint64_t obstacle_cost(const surveyor *self, ag_inset place, ag_inset *dearest)
{
    const ag_insets *list = &self->layout->obstacles;
    uint64_t total = 0, most = 0;
    for (size_t first = 0; first < list->count && total < PROHIBITIVE; first += AG_SCAN_MOST)
        AG_EACH_BIT(
            bit, ag_scan_holding(list->items + first, list->count - first, ag_inset_inverse(place)))
        {
            ag_inset obstacle = list->items[first + bit];
            uint64_t cost =
                first + bit < self->fixed_count ? PROHIBITIVE : eviction_cost(self, obstacle);
            *dearest = cost > most ? obstacle : *dearest;
            most = AG_MAX(most, cost);
            total += cost;
        }
    self->layout->left.effort -= 5 + (int64_t)list->count / 32;
    return total;
}

static void price(surveyor *self, ag_inset place)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->prospects[i].site.place == place && self->prospects[i].site.page == self->page)
            return;
    uint64_t cost = 0;
    for (const ag_sheet *sheet = self->page->sheets; sheet; sheet = sheet->next) {
        AG_EACH_BIT(slot, sheet->movable & ag_sheet_overlapping(sheet, place))
        cost += eviction_cost(self, sheet->places[slot]);
        self->layout->left.effort -= 3;
        if (cost >= self->cost_to_beat)
            return;
    }
    /* An equal cost is most likely the same blocks again. */
    for (size_t i = 0; i < self->count; i++)
        if (self->prospects[i].cost == cost)
            return;
    size_t most = self->survey->prospects;
    size_t at = self->count < most ? self->count++ : most - 1;
    for (; at && self->prospects[at - 1].cost > cost; at--)
        self->prospects[at] = self->prospects[at - 1];
    self->prospects[at] = (ag_prospect){{self->page, place}, cost};
    if (self->count == most || !cost)
        self->cost_to_beat = cost ? self->prospects[most - 1].cost : 0;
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

static void explore(surveyor *self, ag_inset seed, int corner)
{
    ag_size size = self->survey->size, page = ag_inset_size(self->page->whole);
    int x = AG_MIN(ag_corner_x(seed, size, corner), page.width - size.width);
    int y = AG_MIN(ag_corner_y(seed, size, corner), page.height - size.height);
    ag_inset place = ag_inset_at(AG_MAX(x, 0), AG_MAX(y, 0), size.width, size.height);
    ag_inset best = place, dearest = 0;
    uint64_t least = UINT64_MAX;
    for (int slides = 0;; slides++) {
        uint64_t cost = obstacle_cost(self, place, &dearest);
        best = cost < least ? place : best;
        least = AG_MIN(least, cost);
        if (!cost || slides == SLIDES || !slide_off(&place, dearest, self->page->whole))
            break;
    }
    if (least < self->cost_to_beat)
        price(self, best);
}

/* The holes that would cover the most of the site, best first. */
static size_t list_seeds(surveyor *self, ag_size least, ag_inset *seeds)
{
    ag_holes *holes = &self->page->holes;
    ag_size size = self->survey->size;
    uint32_t covers[AG_MOST_SEEDS];
    size_t count = 0, most = self->survey->seeds;
    for (size_t i = 0; i < holes->bucket_count; i++) {
        ag_inset found[AG_BUCKET_HOLES];
        size_t fitting = ag_bucket_fitting(&holes->buckets[i], least, found);
        self->layout->left.effort -= 5 + (int64_t)fitting;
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
    }
    return count;
}

static void survey_page(surveyor *self)
{
    ag_inset seeds[AG_MOST_SEEDS];
    ag_size size = self->survey->size;
    size_t count = list_seeds(self, (ag_size){1 + size.width / 8, 1 + size.height / 8}, seeds);
    if (count < self->survey->seeds)
        count = list_seeds(self, (ag_size){1, 1}, seeds);
    for (size_t i = 0; i < count && self->cost_to_beat && (!i || self->layout->left.effort > 0);
         i++)
        for (int corner = 0; corner < 4; corner++)
            explore(self, seeds[i], corner);
}

size_t ag_run_survey(ag_layout *layout, const ag_survey *survey, ag_prospect *prospects)
{
    surveyor self = {layout, survey, .area = ag_size_area(survey->size), .prospects = prospects};
    self.cost_to_beat = (uint64_t)survey->dearest * self.area;
    size_t pages = layout->order_count, surveyed = 0;
    /* The emptiest first; where there are too many, a different stretch each time. */
    size_t start =
        pages > MOST_PAGES && layout->turn++ % 2 ? layout->turn * (size_t)MOST_PAGES / 2 : 0;
    for (size_t i = 0; i < pages && self.cost_to_beat && ag_may_search(layout); i++) {
        ag_layout_page *page = self.page = layout->order[pages - 1 - (start + i) % pages];
        uint32_t room = ag_page_area(page) - page->staying;
        if (page == survey->except || !ag_size_holds(ag_inset_size(page->whole), survey->size) ||
            (survey->except && (!page->staying || room < self.area * 1)))
            continue;
        if (ag_catch_up(layout, page) && list_obstacles(&self))
            survey_page(&self);
        if (++surveyed == MOST_PAGES && !layout->left.thorough)
            break;
    }
    return self.count;
}
