/* Adding glyph-sized sprites to an atlas on the CPU back end, with each of the two allocators.
 *
 * Pixels are copied, as they are by default. The sprites are removed after each turn, apart from a
 * few that keep the page open, so turns after the first meet no page faults. */
#include "benchmarks.h"
#include "stage.h"

#include <stdlib.h>

enum { BURST = 4096, SINGLES = 128, TURN = BURST + 2 * SINGLES, IDLE_NS = 100000 };

typedef struct adder {
    const char *name;
    stage *set;
    uint64_t random;
    ag_sprite sprites[TURN];
    size_t count;
    series call, burst, waited, flushed;
} adder;

static ag_serial add_one(adder *self)
{
    ag_sprite_desc desc = stage_sprite(8 + random_below(&self->random, 17),
                                       8 + random_below(&self->random, 17), NULL);
    desc.flags = 0;
    ag_serial serial;
    MUST(ag_atlas_add(self->set->atlas, &desc, &self->sprites[self->count++], &serial));
    return serial;
}

static void add_burst(adder *self)
{
    uint64_t start = now_ns();
    for (uint64_t before = start, after; self->count < BURST; before = after) {
        add_one(self);
        after = now_ns();
        series_add(&self->call, (double)(after - before));
    }
    MUST(ag_atlas_flush(self->set->atlas, NULL, NULL));
    series_add(&self->burst, (double)(now_ns() - start) / BURST);
}

/* From a sleeping atlas until the sprite is visible. */
static double add_alone(adder *self, bool flush)
{
    sleep_until(now_ns() + IDLE_NS);
    uint64_t start = now_ns();
    ag_serial serial = add_one(self);
    if (flush)
        MUST(ag_atlas_flush(self->set->atlas, NULL, NULL));
    else
        MUST(ag_atlas_wait(self->set->atlas, serial, AG_FOREVER));
    return (double)(now_ns() - start);
}

static void take_turn(adder *self)
{
    add_burst(self);
    for (int i = 0; i < SINGLES; i++) {
        series_add(&self->waited, add_alone(self, false));
        series_add(&self->flushed, add_alone(self, true));
    }
    stage_thin(self->set, self->sprites, TURN, TURN, &self->random);
    self->count = 0;
}

static adder *adder_create(const char *name, const ag_allocator *allocator)
{
    adder *self = must_allocate(1, sizeof *self);
    self->name = name;
    self->set = stage_create((stage_desc){.atlas = {.allocator = allocator}});
    ag_sprite keeps_page_open;
    stage_fill(self->set, 8, &keeps_page_open, 1);
    return self;
}

void bench_adds(const settings *run)
{
    adder *adders[] = {adder_create("jemalloc", run->allocator),
                       adder_create("C library's allocator", NULL)};
    FOR_SECONDS(run, 6)
        for (size_t i = 0; i < COUNT_OF(adders); i++)
            take_turn(adders[i]);
    for (size_t i = 0; i < COUNT_OF(adders); i++) {
        adder *self = adders[i];
        report_series("adds", "the call", self->name, &self->call);
        report_series("add rate", "4,096 at a time", self->name, &self->burst);
        report_series("adds", "one, then wait", self->name, &self->waited);
        report_series("adds", "one, then flush", self->name, &self->flushed);
        stage_destroy(self->set);
        free(self);
    }
}
