#include "layout/place/loose.h"

#include "layout/place/contact.h"

enum {
    CAREFUL_FINALISTS = 4,     /* otherwise there is one */
    HOLES_PER_FINALIST = 48,   /* no further bucket is searched after so many */
    STEPS_PER_FINALIST = 64,   /* nor after this much work */
    MOST_CAREFUL_BUCKETS = 16, /* on a page with more, one place hardly matters */
    BULKY_PART = 50,           /* of a page */
    VAST_HOLE = 32,            /* times the area that goes in it */
    VAST_BUCKETS = 4,          /* on a page with no more, no hole is vast */
    MOST_TILES = 512,          /* on a page; smaller ones need no grid */
    MOST_SLABS_READ = 256,
};

/* Costs of a corner, on the scale of exposure. */
enum {
    DEPTH_COST = 300,   /* from the top of a page to its bottom */
    DOUBLING_COST = 50, /* for breaking into a hole of twice the area */
    LOOSENESS_WEIGHT = 2,
    LEAST_GAIN = 128, /* a corner that could win no more is not measured */
};

/* A hole, and the way round that the rectangle goes in it. */
typedef struct finalist {
    uint32_t slack;
    ag_size size;
    ag_inset hole;
} finalist;

/* One search of one page. */
typedef struct chooser {
    ag_layout *layout;
    const ag_search *search;
    ag_layout_page *page;
    ag_fit *fit;
    size_t count, most;
    uint32_t slack_to_beat;
    int cost_to_beat;
} chooser;

static bool barred(const chooser *self, ag_inset place, bool into_windows)
{
    return ag_is_barred(self->layout, self->search, (ag_site){self->page, place}, into_windows);
}

static inline ag_inset corner_of(ag_inset hole, ag_size size, int corner)
{
    return ag_inset_at(ag_corner_x(hole, size, corner), ag_corner_y(hole, size, corner), size.width,
                       size.height);
}

static bool all_corners_barred(const chooser *self, ag_inset hole, ag_size size)
{
    for (int corner = 0; corner < 4; corner++)
        if (!barred(self, corner_of(hole, size, corner), self->search->into_windows))
            return false;
    return true;
}

static void add_finalist(chooser *self, finalist *finalists, finalist entry)
{
    size_t at = self->count < self->most ? self->count++ : self->count - 1;
    for (; at && finalists[at - 1].slack > entry.slack; at--)
        finalists[at] = finalists[at - 1];
    finalists[at] = entry;
    if (self->count == self->most)
        self->slack_to_beat = finalists[self->count - 1].slack;
}

static bool has_seen_enough(const chooser *self, size_t holes, size_t steps)
{
    return self->count &&
           (holes >= HOLES_PER_FINALIST * self->most || steps >= STEPS_PER_FINALIST * self->most);
}

/* Ranks holes by the shorter leftover, then the longer. */
static void find_finalists(chooser *self, ag_size size, finalist *finalists)
{
    ag_holes *holes = &self->page->holes;
    ag_inset zone = self->search->zone;
    ag_size_search search;
    ag_size_search_start(&search);
    for (size_t seen = 0, count;
         self->slack_to_beat && !has_seen_enough(self, seen, search.steps) &&
         (count = ag_holes_fitting_in(holes, size, zone, &search));
         seen += count) {
        for (const ag_inset *found = search.found; found < search.found + count; found++) {
            ag_inset hole = ag_inset_meet(*found, zone);
            /* If the zone leaves too little of the hole, one of these wraps round. */
            uint32_t across = (uint32_t)(ag_inset_width(hole) - size.width);
            uint32_t down = (uint32_t)(ag_inset_height(hole) - size.height);
            uint32_t slack = AG_MIN(across << 16 | down, down << 16 | across);
            if (slack < self->slack_to_beat && (across | down) <= AG_SPAN &&
                !(self->layout->windows.count && all_corners_barred(self, hole, size)))
                add_finalist(self, finalists, (finalist){slack, size, hole});
        }
    }
    ag_count_steps(self->layout, search.steps);
}

const ag_insets *ag_holes_around(ag_layout *layout, ag_site site)
{
    ag_nearby *nearby = &layout->store.work.nearby;
    ag_catch_up(layout, site.page);
    ag_had_memory(layout,
                  ag_holes_near(&site.page->holes, ag_layout_heap(layout), site.place, nearby));
    ag_count_steps(layout, nearby->steps);
    return &nearby->holes;
}

/* Keeps the free space together at the bottom. At the cap, small rectangles go to the bottom
 * instead, so that they leave the large ones' gaps alone. */
static int depth_cost(const chooser *self, ag_inset place)
{
    const ag_layout *layout = self->layout;
    int cost = ag_inset_edge(place, AG_TOP) * DEPTH_COST / ag_inset_height(self->page->whole);
    bool sinks = ag_at_cap(layout) &&
                 !ag_demand_counts_as_large(&layout->history.demand, ag_inset_size(place));
    return sinks ? -cost : cost;
}

/* `large` is NULL if looseness does not count. */
static void try_corners(chooser *self, const finalist *entry, const ag_insets *large)
{
    ag_size size = entry->size, room = ag_inset_size(entry->hole);
    /* The bits of a corner's number that make no difference. */
    int same = (room.width == size.width) | (room.height == size.height) << 1;
    /* One search serves all corners, unless the hole is so large that it would find too much. */
    bool vast = self->page->holes.bucket_count > VAST_BUCKETS &&
                ag_size_area(room) / VAST_HOLE > ag_size_area(size);
    const ag_insets *around =
        vast ? NULL : ag_holes_around(self->layout, (ag_site){self->page, entry->hole});
    int hole_cost = DOUBLING_COST * (int)ag_highest_bit(ag_size_area(room));
    /* The sides that face the rest of the hole are exposed in any corner. */
    int inevitable = (((same & 1) ? 0 : size.height) + ((same & 2) ? 0 : size.width)) *
                     (AG_WHOLE_OUTLINE / 2) / (size.width + size.height);
    for (int corner = 0; corner < 4; corner++) {
        if (corner & same)
            continue;
        ag_site site = {self->page, corner_of(entry->hole, size, corner)};
        int cost = hole_cost + depth_cost(self, site.place);
        if (cost + inevitable + LEAST_GAIN >= self->cost_to_beat ||
            barred(self, site.place, self->search->into_windows))
            continue;
        cost += ag_exposure(vast ? ag_holes_around(self->layout, site) : around, site.place);
        cost += large ? LOOSENESS_WEIGHT * ag_looseness(large, site) : 0;
        ag_count_steps(self->layout, AG_STEPS_OF_CORNER);
        if (cost < self->cost_to_beat) {
            self->cost_to_beat = cost;
            *self->fit = (ag_fit){.site = site, .hole = entry->hole};
        }
    }
}

/* Whether a poor place would cost enough to be worth a longer search. */
static bool deserves_care(const ag_layout *layout, const ag_layout_page *page, ag_size size)
{
    return (layout->crowded && page->holes.bucket_count <= MOST_CAREFUL_BUCKETS) ||
           ag_size_area(size) > ag_page_area(page) / BULKY_PART;
}

bool ag_list_large(ag_layout *layout, ag_layout_page *page, ag_size least)
{
    ag_insets *list = &layout->obstacles;
    ag_slab_walk walk = ag_walk_from(&page->slabs[AG_LOOSE], page->whole, 0);
    const ag_slab *slab;
    for (size_t read = 0; read < MOST_SLABS_READ && (slab = ag_walk_next(&walk)); read++) {
        if (!ag_had_memory(layout, ag_insets_reserve(list, ag_layout_heap(layout), AG_SLAB_BLOCKS)))
            return false;
        AG_EACH_BIT(slot, slab->has.movable & ag_step_fitting(slab->has.places, least))
            list->items[list->count++] = slab->has.places[slot];
        ag_count_steps(layout, AG_STEPS_OF_SLAB);
    }
    return true;
}

static const ag_insets *large_blocks(const chooser *self)
{
    ag_layout *layout = self->layout;
    ag_size size = self->search->size;
    /* Where blocks of the largest size are very many, there is no need to make way for one. */
    if (!deserves_care(layout, self->page, size) ||
        !ag_demand_counts_as_large(&layout->history.demand, size) ||
        ag_size_area(layout->history.demand.largest) < ag_page_area(self->page) / MOST_TILES)
        return NULL;
    layout->obstacles.count = 0;
    ag_list_large(layout, self->page, ag_size_part(size, 2));
    return &layout->obstacles;
}

static bool choose_snuggest(chooser *self)
{
    finalist finalists[CAREFUL_FINALISTS];
    ag_size size = self->search->size;
    find_finalists(self, size, finalists);
    if (self->search->may_rotate && size.width != size.height)
        find_finalists(self, ag_size_turned(size), finalists);
    if (self->count == 1 && !finalists[0].slack) {
        *self->fit = (ag_fit){.site = {self->page, finalists[0].hole}, .hole = finalists[0].hole};
        return true;
    }
    const ag_insets *large = self->count ? large_blocks(self) : NULL;
    for (size_t i = 0; i < self->count; i++)
        try_corners(self, &finalists[i], large);
    return self->count;
}

/* The highest place, then the leftmost, on a grid of `step`. Places compare by the low half of
 * their inset, which is the top above the left; this one must come before `before`. */
static bool choose_highest(const chooser *self, ag_size step, uint32_t before, bool into_windows)
{
    ag_holes *holes = &self->page->holes;
    ag_size size = self->search->size;
    uint32_t highest = before;
    size_t steps = holes->bucket_count / AG_HOLES_IN_STEP;
    for (size_t i = 0; i < holes->bucket_count; i++) {
        if (holes->bucket_count > 1 && (uint32_t)holes->bounds[i] >= highest)
            continue;
        ag_inset found[AG_BUCKET_HOLES];
        size_t count = ag_bucket_fitting(&holes->buckets[i], size, found, &steps);
        for (const ag_inset *hole = found; hole < found + count; hole++) {
            if ((uint32_t)*hole >= highest)
                continue;
            int x = (int)ag_round_up((uint32_t)ag_inset_edge(*hole, AG_LEFT), (uint32_t)step.width);
            int y = (int)ag_round_up((uint32_t)ag_inset_edge(*hole, AG_TOP), (uint32_t)step.height);
            if (x + size.width > ag_inset_edge(*hole, AG_RIGHT) ||
                y + size.height > ag_inset_edge(*hole, AG_BOTTOM))
                continue;
            ag_inset place = ag_inset_at(x, y, size.width, size.height);
            if ((uint32_t)place >= highest || barred(self, place, into_windows))
                continue;
            highest = (uint32_t)place;
            *self->fit = (ag_fit){.site = {self->page, place}, .hole = place};
        }
    }
    ag_count_steps(self->layout, steps);
    return highest != before;
}

/* Large rectangles of one size waste nothing on their own grid, and a whole row off it. */
static bool choose_for_tile(const chooser *self)
{
    const ag_search *search = self->search;
    return ag_size_equal(search->size, self->layout->history.demand.tile) &&
           ag_size_area(search->size) >= ag_page_area(self->page) / MOST_TILES &&
           choose_highest(self, search->size, UINT32_MAX,
                          search->into_windows || (search->adding && !search->except));
}

/* Rectangles of one height that come one after another are laid side by side, which takes no
 * search. */
static bool continue_run(const chooser *self)
{
    const ag_layout_page *page = self->page;
    ag_size size = self->search->size;
    ag_inset run = page->run, hole = page->run_hole;
    if (!page->has_run || page->lag || ag_inset_height(run) != size.height)
        return false;
    int left = ag_inset_edge(hole, AG_LEFT), x = ag_inset_edge(run, AG_LEFT);
    x = x == left ? ag_inset_edge(run, AG_RIGHT) : x - size.width;
    if (x < left || x + size.width > ag_inset_edge(hole, AG_RIGHT))
        return false;
    ag_inset place = ag_inset_at(x, ag_inset_edge(run, AG_TOP), size.width, size.height);
    *self->fit = (ag_fit){.site = {self->page, place}, .hole = hole};
    return !barred(self, place, false);
}

bool ag_choose_loose(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit)
{
    chooser self = {layout,
                    search,
                    page,
                    fit,
                    .most = deserves_care(layout, page, search->size) ? CAREFUL_FINALISTS : 1,
                    .slack_to_beat = UINT32_MAX,
                    .cost_to_beat = INT32_MAX};
    return continue_run(&self) ||
           (ag_catch_up(layout, page) && (choose_for_tile(&self) || choose_snuggest(&self)));
}

bool ag_choose_hole(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                    ag_inset *hole)
{
    chooser self = {layout, search, page, .most = 1, .slack_to_beat = UINT32_MAX};
    finalist tightest = {0};
    if (ag_catch_up(layout, page))
        find_finalists(&self, search->size, &tightest);
    *hole = tightest.hole;
    return self.count;
}

bool ag_choose_on_grid(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                       ag_size step, ag_fit *fit)
{
    chooser self = {layout, search, page, .fit = fit};
    return ag_catch_up(layout, page) &&
           choose_highest(&self, step, UINT32_MAX, search->into_windows);
}

bool ag_choose_higher(ag_layout *layout, ag_site site, ag_fit *fit)
{
    ag_search search = {.size = ag_inset_size(site.place)};
    chooser self = {layout, &search, site.page, .fit = fit};
    return ag_catch_up(layout, site.page) &&
           choose_highest(&self, (ag_size){1, 1}, (uint32_t)site.place, false);
}
