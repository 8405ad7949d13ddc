/* Very many sprites at once: fill pages, remove half at random, and compact thoroughly. */
#include "packer.h"
#include "sections.h"

#include "layout/planner.h"

#include <math.h>
#include <stdlib.h>

typedef struct scenario {
    const char *name;
    uint32_t sprites, page_side, shortest, longest;
} scenario;

typedef struct bulk {
    ag_heap heap;
    ag_layout *layout;
    ag_layout_spot *spots, *sources;
    uint32_t page_blocks[AG_MAX_PAGES], pages;
    uint64_t random;
} bulk;

static void settle(bulk *self, uint32_t sprite, ag_layout_spot spot)
{
    ag_layout_settle(self->layout, spot.block, sprite, false);
    self->spots[sprite] = spot;
    self->page_blocks[spot.page]++;
}

static void vacate(bulk *self, ag_layout_spot spot)
{
    ag_layout_retire(self->layout, spot.block);
    ag_layout_free(self->layout, spot.block);
    if (--self->page_blocks[spot.page] == 0) {
        ag_layout_close_page(self->layout, spot.page);
        self->pages--;
    }
}

/* One at a time and unsorted, which is the hardest way. */
static void fill(bulk *self, const scenario *given, uint32_t sprites)
{
    for (uint32_t sprite = 0; sprite < sprites; sprite++) {
        uint32_t choices = given->longest - given->shortest + 1;
        uint32_t width = given->shortest + random_below(&self->random, choices);
        uint32_t height = given->shortest + random_below(&self->random, choices);
        ag_layout_spot spot;
        ag_status status = ag_layout_place(self->layout, width, height, false, &spot);
        if (status == AG_FULL) {
            must_succeed(ag_layout_open_page(self->layout, self->pages++, given->page_side,
                                             given->page_side));
            status = ag_layout_place(self->layout, width, height, false, &spot);
        }
        must_succeed(status);
        settle(self, sprite, spot);
    }
}

/* Returns the area that is left. */
static double remove_half(bulk *self, uint32_t sprites)
{
    double area = 0;
    for (uint32_t sprite = 0; sprite < sprites; sprite++)
        if (random_below(&self->random, 2))
            vacate(self, self->spots[sprite]);
        else
            area += (double)self->spots[sprite].rect.width * self->spots[sprite].rect.height;
    return area;
}

/* Returns the number of moves. */
static double compact(bulk *self, double *slices)
{
    ag_planner *planner;
    must_succeed(ag_planner_create(self->layout, false, &planner));
    double moves = 0;
    for (ag_layout_plan plan = {.next = AG_PLAN_MORE}; plan.next != AG_PLAN_DONE; ++*slices) {
        ag_planner_prepare(planner,
                           (ag_plan_order){.most_moves = MOVES_IN_SLICE, .thorough = true});
        ag_planner_run(planner);
        must_succeed(ag_planner_collect(planner, &plan));
        for (size_t i = 0; i < plan.count; i++) {
            self->sources[i] = self->spots[plan.moves[i].owner];
            settle(self, plan.moves[i].owner, plan.moves[i].to);
        }
        for (size_t i = 0; i < plan.count; i++)
            vacate(self, self->sources[i]);
        ag_layout_tend(self->layout);
        moves += (double)plan.count;
    }
    ag_planner_destroy(planner);
    return moves;
}

static bulk *make_bulk(uint32_t sprites)
{
    bulk *self = must_allocate(1, sizeof *self);
    self->spots = must_allocate(sprites, sizeof *self->spots);
    self->sources = must_allocate(sprites, sizeof *self->sources);
    must_succeed(ag_heap_init(&self->heap, NULL));
    must_succeed(ag_layout_create(&self->heap, &(ag_layout_config){AG_MAX_PAGES, true, 0, 0},
                                  &self->layout));
    return self;
}

static void free_bulk(bulk *self)
{
    ag_layout_destroy(self->layout);
    free(self->spots);
    free(self->sources);
    free(self);
}

static void measure_filling(suite *all)
{
    static const scenario scenarios[] = {
        {"10..26 on 2048", 1000000, 2048, 10, 26},
        {"2..12 on 4096", 1000000, 4096, 2, 12},
        {"16x16 on 2048", 1000000, 2048, 16, 16},
    };
    static const column columns[] = {
        {"sprites", 0}, {"pages", 0}, {"ns/add", 0}, {"bytes/sprite", 1}, {0}};
    report_table(&all->out, "Filling pages with small sprites", columns);
    double most_bytes = 0;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        uint32_t sprites = scenarios[i].sprites / (all->quick ? 50 : 1);
        bulk *self = make_bulk(sprites);
        double start = thread_seconds();
        fill(self, &scenarios[i], sprites);
        double seconds = thread_seconds() - start,
               bytes = (double)ag_heap_bytes(&self->heap) / sprites;
        report_row(&all->out, scenarios[i].name,
                   (double[]){sprites, self->pages, 1e9 * seconds / sprites, bytes});
        most_bytes = fmax(most_bytes, bytes);
        free_bulk(self);
    }
    report_target(&all->out, "bytes a sprite", most_bytes, 40);
}

static void measure_compaction(suite *all)
{
    static const scenario scenarios[] = {
        {"64x64 on 2048", 16384, 2048, 64, 64},
        {"10..26 on 1024", 50000, 1024, 10, 26},
        {"16..256 on 2048", 4000, 2048, 16, 256},
        {"2..12 on 1024", 80000, 1024, 2, 12},
    };
    static const column columns[] = {
        {"pages before", 0}, {"after", 0}, {"area in pages", 2}, {"slices", 0}, {"moves/sprite", 2},
        {"ns/move", 0},      {0}};
    report_table(&all->out, "Thorough compaction after half are removed", columns);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        const scenario *given = &scenarios[i];
        uint32_t sprites = given->sprites / (all->quick ? 8 : 1);
        bulk *self = make_bulk(sprites);
        fill(self, given, sprites);
        double area = remove_half(self, sprites) / given->page_side / given->page_side;
        double before = self->pages, slices = 0, start = thread_seconds();
        double moves = compact(self, &slices), seconds = thread_seconds() - start;
        report_row(&all->out, given->name,
                   (double[]){before, self->pages, area, slices, 2 * moves / sprites,
                              1e9 * seconds / fmax(moves, 1)});
        free_bulk(self);
    }
}

void measure_bulk(suite *all)
{
    measure_filling(all);
    measure_compaction(all);
}
