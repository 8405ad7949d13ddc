/* A site starts in a corner of one of the holes that would cover most of it. If it then lies on a
 * large block, it slides off by the shortest way, a few times. The sliding looks only at the large
 * blocks, and few sites get so far as to be priced against all the others. */
#include "layout/plan/survey.h"

#include "layout/place/contact.h"
#include "layout/place/loose.h"

enum {
    MOST_PAGES = 4,
    MOST_SLABS_READ = 512, /* for the obstacles of a page, or the price of a site */
    MOST_HOLES_READ = 2048,
};

#define PROHIBITIVE (UINT64_C(1) << 44)

typedef struct surveyor {
    ag_planning *planning;
    ag_layout *layout;
    const ag_survey *survey;
    ag_candidate *candidates;
    uint64_t area;
    uint64_t cost_to_beat; /* 0 once the search is over */
    size_t count;
    ag_layout_page *page;
    ag_inset within;    /* the part of it that sites may lie in */
    size_t fixed_count; /* the obstacles start with those that cannot be moved */
} surveyor;

/* A large block costs more than its area, since it is less likely to find another place. */
static uint64_t displacement_cost(const surveyor *self, ag_inset place)
{
    uint64_t area = ag_inset_area(place);
    if (area > self->survey->largest_displaced)
        return PROHIBITIVE;
    return area + 2 * area * AG_MIN(area, self->area) / self->area;
}

static uint64_t looseness_cost(const surveyor *self, ag_inset place)
{
    if (!self->survey->snug)
        return 0;
    int looseness = ag_looseness(&self->layout->obstacles, (ag_site){self->page, place});
    return self->area * 3 / 2 * (uint64_t)looseness / AG_WHOLE_OUTLINE;
}

/* The slots whose blocks will not make way. */
static uint64_t fixed_slots(const surveyor *self, const ag_slab *slab)
{
    uint64_t fixed = slab->has.staying & ~slab->has.movable;
    if (self->planning->plans_avoiding_retired)
        AG_EACH_BIT(slot, slab->has.used & ~slab->has.staying)
            fixed |= (uint64_t)(ag_slab_state(slab, slot) == AG_RETIRED) << slot;
    return fixed;
}

static bool list_obstacles(surveyor *self)
{
    ag_layout *layout = self->layout;
    ag_insets *list = &layout->obstacles;
    list->count = 0;
    if (!ag_had_memory(layout, ag_insets_reserve(list, ag_layout_heap(layout), AG_MAX_WINDOWS)))
        return false;
    for (size_t i = 0; i < layout->windows.count; i++)
        if (layout->windows.items[i].page == self->page->index)
            list->items[list->count++] = layout->windows.items[i].place;
    ag_site_walk walk = ag_walk_site((ag_site){self->page, self->within});
    const ag_slab *slab;
    for (size_t read = 0; read < MOST_SLABS_READ && (slab = ag_site_next(&walk)); read++) {
        if (!ag_had_memory(layout, ag_insets_reserve(list, ag_layout_heap(layout), AG_SLAB_BLOCKS)))
            return false;
        AG_EACH_BIT(slot, fixed_slots(self, slab))
            list->items[list->count++] = slab->has.places[slot];
        ag_count_steps(layout, 1);
    }
    self->fixed_count = list->count;
    return ag_list_large(layout, self->page,
                         ag_size_part(self->survey->size, self->survey->snug ? 2 : 6));
}

/* Adds up the obstacles under `place`, and names the costliest. */
static uint64_t obstacle_cost(const surveyor *self, ag_inset place, ag_inset *costliest)
{
    const ag_insets *list = &self->layout->obstacles;
    uint64_t total = 0, most = 0;
    AG_EACH_HOLDING(i, list->items, list->count, ag_inset_inverse(place)) {
        uint64_t cost =
            i < self->fixed_count ? PROHIBITIVE : displacement_cost(self, list->items[i]);
        *costliest = cost > most ? list->items[i] : *costliest;
        most = AG_MAX(most, cost);
        total = AG_MIN(total + cost, PROHIBITIVE);
    }
    ag_count_steps(self->layout, 4 + list->count / AG_HOLES_IN_STEP);
    return total;
}

static void add_candidate(surveyor *self, ag_candidate candidate)
{
    /* An equal cost is most likely the same blocks again. */
    for (size_t i = 0; i < self->count; i++)
        if (self->candidates[i].cost == candidate.cost)
            return;
    size_t most = self->survey->most.candidates;
    size_t at = self->count < most ? self->count++ : most - 1;
    for (; at && self->candidates[at - 1].cost > candidate.cost; at--)
        self->candidates[at] = self->candidates[at - 1];
    self->candidates[at] = candidate;
    bool bargain = candidate.cost <= self->area * 3 / 4 && self->survey->most.seeds < AG_MOST_SEEDS;
    if (bargain)
        self->cost_to_beat = 0;
    else if (self->count == most)
        self->cost_to_beat = self->candidates[most - 1].cost;
}

static void price(surveyor *self, ag_inset place, uint64_t of_obstacles)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->candidates[i].site.place == place && self->candidates[i].site.page == self->page)
            return;
    uint64_t cost = looseness_cost(self, place);
    if (cost + of_obstacles >= self->cost_to_beat)
        return;
    ag_site_walk walk = ag_walk_site((ag_site){self->page, place});
    ag_count_steps(
        self->layout,
        4 + (self->page->slabs[AG_LOOSE].entry_count + self->page->slabs[AG_ROWS].entry_count) / 2);
    const ag_slab *slab;
    for (size_t read = 0; read < MOST_SLABS_READ && (slab = ag_site_next(&walk)); read++) {
        uint64_t slots = ag_slab_overlapping(slab, place);
        cost += slots && slots & fixed_slots(self, slab) ? PROHIBITIVE : 0;
        AG_EACH_BIT(slot, slots & slab->has.movable) {
            cost += displacement_cost(self, slab->has.places[slot]);
            ag_count_steps(self->layout, 1);
        }
        ag_count_steps(self->layout, 1);
        if (cost >= self->cost_to_beat)
            return;
    }
    add_candidate(self, (ag_candidate){{self->page, place}, cost});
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
    ag_size size = self->survey->size, page = ag_inset_size(self->within);
    ag_inset best = 0, costliest = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t slides = self->survey->most.slides;; slides--) {
        ag_inset place =
            ag_inset_at(allowed_start(self, x, size.width, page.width),
                        allowed_start(self, y, size.height, page.height), size.width, size.height);
        uint64_t cost = obstacle_cost(self, place, &costliest);
        best = cost < least ? place : best;
        least = AG_MIN(least, cost);
        if (!cost || !slides || !slide_off(&place, costliest, self->within))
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
    size_t count = 0, most = AG_MAX(self->survey->most.seeds, 1);
    ag_size_search search;
    ag_size_search_start(&search);
    for (size_t read = 0, fitting;
         read < MOST_HOLES_READ && (fitting = ag_holes_fitting(holes, least, &search));
         read += fitting) {
        const ag_inset *found = search.found;
        for (const ag_inset *hole = found; hole < found + fitting; hole++) {
            uint32_t cover = (uint32_t)(AG_MIN(ag_inset_width(*hole), size.width) *
                                        AG_MIN(ag_inset_height(*hole), size.height));
            if ((count == most && cover <= covers[most - 1]) ||
                !ag_inset_overlap(*hole, self->within))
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
    ag_count_steps(self->layout, 3 * search.steps);
    return count;
}

static void survey_page(surveyor *self)
{
    ag_inset seeds[AG_MOST_SEEDS + 1];
    ag_size size = self->survey->size;
    size_t count = list_seeds(self, ag_size_part(size, 8), seeds);
    if (count < self->survey->most.seeds)
        count = list_seeds(self, (ag_size){1, 1}, seeds);
    /* A full page has no holes, but it has corners. */
    if (count < self->survey->most.seeds)
        seeds[count++] = self->within;
    for (size_t i = 0; i < count && (!i || ag_has_steps_left(self->planning)); i++)
        for (int corner = 0; corner < 4 && self->cost_to_beat; corner++)
            explore(self, ag_corner_x(seeds[i], size, corner), ag_corner_y(seeds[i], size, corner));
}

static bool is_worth_surveying(const surveyor *self)
{
    const ag_survey *survey = self->survey;
    const ag_layout_page *page = self->page;
    uint32_t room = ag_page_area(page) - page->staying;
    return page != survey->except && ag_size_holds(ag_inset_size(self->within), survey->size) &&
           !(survey->evacuating && (!page->staying || room < ag_size_area(survey->size)));
}

size_t ag_run_survey(ag_planning *planning, const ag_survey *survey, ag_candidate *candidates)
{
    ag_layout *layout = planning->layout;
    uint64_t area = ag_size_area(survey->size);
    surveyor self = {planning,   layout, survey,
                     candidates, area,   .cost_to_beat = survey->most.cost * area};
    size_t pages = layout->order.count, pages_left = planning->order.thorough ? pages : MOST_PAGES;
    /* The emptiest pages; but where there are many, every other survey takes a further stretch. */
    size_t skipped = 0;
    if (pages > 2 * MOST_PAGES && ++planning->turns.survey % 2)
        skipped = (size_t)planning->turns.survey / 2 * MOST_PAGES;
    for (size_t i = 0; i < pages && pages_left && self.cost_to_beat && ag_may_search(planning);
         i++) {
        self.page = layout->order.pages[pages - 1 - (skipped + i) % pages];
        self.within = ag_inset_meet(self.page->whole, layout->shrink_goal);
        ag_count_steps(layout, 1);
        if (!is_worth_surveying(&self))
            continue;
        pages_left--;
        if (ag_catch_up(layout, self.page) && list_obstacles(&self))
            survey_page(&self);
    }
    return self.count;
}
