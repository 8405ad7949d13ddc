/* Adding glyph-sized sprites to an atlas on the CPU back end, with each of the two allocators.
 *
 * Pixels are copied, as they are by default. The sprites are removed after each turn, apart from a
 * few that keep the page open, so turns after the first meet no page faults. */
#include "benchmarks.h"
#include "common/hosts.h"

#include <stdlib.h>

enum { BURST = 4096, SINGLES = 128, TURN = BURST + 2 * SINGLES, IDLE_NS = 100000 };

typedef struct adder {
    const char *name;
    host *h;
    ag_sprite sprites[TURN];
    size_t count;
    series call, waited, flushed;
} adder;

static ag_serial add_one(adder *self)
{
    ag_sprite_desc desc = random_glyph(&self->h->random);
    ag_serial serial;
    REQUIRE_OK(ag_atlas_add(self->h->atlas, &desc, &self->sprites[self->count++], &serial));
    return serial;
}

static void add_burst(adder *self)
{
    for (uint64_t before = now_ns(), after; self->count < BURST; before = after) {
        add_one(self);
        after = now_ns();
        series_add(&self->call, (double)(after - before));
    }
    REQUIRE_OK(ag_atlas_flush(self->h->atlas, NULL, NULL));
}

/* From a sleeping atlas until the sprite is visible. */
static double add_alone(adder *self, bool flush)
{
    sleep_until(now_ns() + IDLE_NS);
    uint64_t start = now_ns();
    ag_serial serial = add_one(self);
    if (flush)
        REQUIRE_OK(ag_atlas_flush(self->h->atlas, NULL, NULL));
    else
        REQUIRE_OK(ag_atlas_wait(self->h->atlas, serial, AG_FOREVER));
    return (double)(now_ns() - start);
}

static void take_turn(adder *self)
{
    add_burst(self);
    for (int i = 0; i < SINGLES; i++) {
        series_add(&self->waited, add_alone(self, false));
        series_add(&self->flushed, add_alone(self, true));
    }
    remove_random(self->h, self->sprites, TURN, TURN);
    self->count = 0;
}

static adder *adder_create(const char *name, const ag_allocator *allocator)
{
    adder *self = allocate_touched(1, sizeof *self);
    self->name = name;
    self->h = start_threaded(true, 0, (ag_atlas_desc){.allocator = allocator});
    ag_sprite keeps_page_open;
    add_squares(self->h, 8, &keeps_page_open, 1);
    return self;
}

void bench_adds(const settings *run)
{
    adder *adders[] = {adder_create("jemalloc", run->allocator),
                       adder_create("C library's allocator", NULL)};
    FOR_SECONDS(run, 3)
        for (size_t i = 0; i < COUNT_OF(adders); i++)
            take_turn(adders[i]);
    for (size_t i = 0; i < COUNT_OF(adders); i++) {
        adder *self = adders[i];
        report_series("adds", "the call", self->name, &self->call);
        report_series("adds", "one, then wait", self->name, &self->waited);
        report_series("adds", "one, then flush", self->name, &self->flushed);
        stop_threaded(self->h);
        free(self);
    }
}
