/* Drives the layout as the atlas does, with moves that commit in the frame that plans them. */
#include "packer.h"

#include "base/geometry.h"
#include "layout/planner.h"

#include <stdlib.h>

typedef struct region {
    ag_layout_block block; /* 0 if the sprite has none */
    uint32_t page;
} region;

typedef struct retired_region {
    region where;
    uint32_t free_at; /* a frame */
} retired_region;

typedef struct queued_add {
    uint64_t rank;
    uint32_t sprite;
} queued_add;

typedef struct driver {
    const workload *load;
    rules given;
    tally *counts;
    ag_heap heap;
    ag_layout *layout;
    ag_planner *planner;
    region *regions;
    queued_add *adds;
    retired_region *retired;
    size_t retired_count, retired_capacity;
    uint32_t frame;
    uint32_t page_blocks[AG_MAX_PAGES]; /* 0 while closed */
} driver;

static void *create(const workload *load, const rules *given, tally *counts)
{
    driver *self = must_allocate(1, sizeof *self);
    self->load = load;
    self->given = *given;
    self->counts = counts;
    self->regions = must_allocate(load->sprite_count, sizeof *self->regions);
    self->adds = must_allocate(2 * (size_t)load->sprite_count, sizeof *self->adds);
    ag_heap_init(&self->heap, NULL);
    ag_layout_config config = {.max_pages = given->max_pages,
                               .moves_within_page = !given->between_pages_only};
    must_succeed(ag_layout_create(&self->heap, &config, &self->layout));
    must_succeed(ag_planner_create(self->layout, false, &self->planner));
    return self;
}

static void destroy(void *opaque)
{
    driver *self = opaque;
    ag_planner_destroy(self->planner);
    ag_layout_destroy(self->layout);
    free(self->retired);
    free(self->regions);
    free(self->adds);
    free(self);
}

static void retire(driver *self, uint32_t sprite)
{
    region where = self->regions[sprite];
    if (!where.block)
        return;
    if (!AG_GROW(&self->heap, self->retired, self->retired_capacity, self->retired_count + 1))
        must_succeed(AG_OUT_OF_MEMORY);
    ag_layout_retire(self->layout, where.block);
    self->retired[self->retired_count++] =
        (retired_region){where, self->frame + 1 + self->given.held_frames};
    self->regions[sprite].block = 0;
}

static void settle(driver *self, uint32_t sprite, const ag_layout_spot *spot)
{
    ag_layout_settle(self->layout, spot->block, sprite, false);
    self->regions[sprite] = (region){spot->block, spot->page};
    self->page_blocks[spot->page]++;
}

static void reclaim(driver *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->retired_count; i++) {
        retired_region retired = self->retired[i];
        if (retired.free_at > self->frame) {
            self->retired[kept++] = retired;
            continue;
        }
        ag_layout_free(self->layout, retired.where.block);
        if (--self->page_blocks[retired.where.page] == 0) {
            ag_layout_close_page(self->layout, retired.where.page);
            self->counts->pages--;
        }
    }
    self->retired_count = kept;
    ag_layout_tend(self->layout);
}

static void open_page(driver *self)
{
    uint32_t page = 0;
    while (self->page_blocks[page])
        page++;
    must_succeed(
        ag_layout_open_page(self->layout, page, self->given.page_width, self->given.page_height));
    self->counts->pages++;
}

static void add(driver *self, uint32_t sprite)
{
    sprite_size size = self->load->sizes[sprite];
    ag_layout_spot spot;
    ag_status status =
        ag_layout_place(self->layout, size.width, size.height, self->given.rotate, &spot);
    if (status == AG_FULL && self->counts->pages == self->given.max_pages) {
        ag_layout_want(self->layout, size.width, size.height, false);
        self->counts->refused_area += size_area(size);
        return;
    }
    if (status == AG_FULL) {
        open_page(self);
        status = ag_layout_place(self->layout, size.width, size.height, self->given.rotate, &spot);
    }
    must_succeed(status);
    settle(self, sprite, &spot);
}

/* A merge sort, as in the service. Returns whichever of the two arrays has the result. */
static queued_add *sort_by_rank(queued_add *from, queued_add *to, uint32_t count)
{
    for (uint32_t run = 1; run < count; run *= 2) {
        for (uint32_t at = 0; at < count;) {
            uint32_t left = at, middle = AG_MIN(at + run, count);
            uint32_t right = middle, end = AG_MIN(middle + run, count);
            while (at < end) {
                bool takes_right =
                    left == middle || (right < end && from[right].rank > from[left].rank);
                to[at++] = from[takes_right ? right : left];
                right += takes_right;
                left += !takes_right;
            }
        }
        queued_add *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void add_all(driver *self, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        sprite_size size = self->load->sizes[first + i];
        self->adds[i] = (queued_add){ag_layout_rank(size.width, size.height), first + i};
    }
    const queued_add *sorted = sort_by_rank(self->adds, self->adds + count, count);
    for (uint32_t i = 0; i < count; i++)
        add(self, sorted[i].sprite);
}

static void play_frame(void *opaque, const frame_work *work)
{
    driver *self = opaque;
    reclaim(self);
    for (uint32_t i = 0; i < work->remove_count; i++)
        retire(self, work->removes[i]);
    add_all(self, work->first_add, work->adds_end - work->first_add);
    /* Again, for a sprite that is removed in the frame that adds it. */
    for (uint32_t i = 0; i < work->remove_count; i++)
        retire(self, work->removes[i]);
    ag_layout_plan plan = {0};
    ag_layout_tick(self->layout);
    if (self->given.budget && ag_planner_has_work(self->planner)) {
        ag_planner_prepare(self->planner,
                           (ag_plan_order){self->given.budget, MOVES_IN_SLICE, false});
        ag_planner_run(self->planner);
        must_succeed(ag_planner_collect(self->planner, &plan));
    }
    for (size_t i = 0; i < plan.count; i++) {
        const ag_layout_move *move = &plan.moves[i];
        retire(self, move->owner);
        settle(self, move->owner, &move->to);
        self->counts->moved_area += size_area(self->load->sizes[move->owner]);
    }
    self->frame++;
}

const packer layout_packer = {create, play_frame, destroy};
