#include "cache_load.h"

#include "api/api.h"
#include "support/must_allocate.h"

#include <math.h>

enum { MOST_DRAWN = 1 << 15, STEADY_FRAMES = 20, TURNOVERS = 5, SMALL_PART_OF_SIDE = 24 };

static double fraction(rng *random, double least, double most)
{
    return least + (most - least) * rng_below(random, 1001) / 1000;
}

static double mean_area(const cache_stream *stream)
{
    double side = (stream->least + stream->most) / 2.0;
    return side * side;
}

static cache_stream small_stream(rng *random, const cache_load *load, double area)
{
    cache_stream stream = {.most = rng_between(random, 12, load->page_side / SMALL_PART_OF_SIDE)};
    stream.least = stream.most * rng_between(random, 4, 9) / 10;
    stream.life = rng_below(random, 2) ? 1 : rng_between(random, 2, 40);
    stream.period = rng_below(random, 2) ? 0 : rng_between(random, 60, 200);
    stream.rate = area / mean_area(&stream) / ((stream.life + 1) / 2.0 + load->frames_in_flight);
    return stream;
}

/* They are few, so even the largest of them must keep to the area. */
static cache_stream large_stream(rng *random, const cache_load *load, double area)
{
    cache_stream stream = {.rate = rng_between(random, 1, 4), .updates = !rng_below(random, 4)};
    stream.life = stream.updates || rng_below(random, 2) ? 1 : rng_between(random, 2, 10);
    stream.period = rng_below(random, 2) ? 0 : rng_between(random, 60, 200);
    double side = sqrt(area / stream.rate / (stream.life + load->frames_in_flight));
    stream.most = (uint32_t)fmin(side, load->page_side / 3.0);
    stream.least = stream.most * rng_between(random, 4, 10) / 10;
    return stream;
}

cache_load cache_load_from(uint64_t seed, double share)
{
    static const uint32_t flags[] = {AG_SPRITE_EVICTABLE, 0, AG_SPRITE_PINNED,
                                     AG_SPRITE_EVICTABLE | AG_SPRITE_PINNED};
    rng random = {seed};
    cache_load load = {.seed = seed, .page_side = 128 * rng_between(&random, 3, 6)};
    load.pages = rng_between(&random, 1, 4);
    load.frames_in_flight = rng_between(&random, 1, 5);
    load.only_flushes = rng_below(&random, 2);
    load.steady_share = rng_below(&random, 3) ? share * fraction(&random, 0.1, 0.6) : 0;
    load.steady_flags = flags[rng_below(&random, COUNT_OF(flags))];
    double cap = (double)load.page_side * load.page_side * load.pages;
    double area = cap * (share - load.steady_share);
    uint32_t mix = rng_below(&random, 3);
    double large_part = mix == 0 ? 0 : mix == 1 ? 1 : fraction(&random, 0.2, 0.8);
    load.small = small_stream(&random, &load, area * (1 - large_part));
    if (large_part > 0)
        load.large = large_stream(&random, &load, area * large_part);
    double a_frame =
        load.small.rate * mean_area(&load.small) + load.large.rate * mean_area(&load.large);
    load.frames = 80 + (uint32_t)fmin(TURNOVERS * cap / a_frame, 400);
    return load;
}

typedef struct drawn_sprite {
    ag_sprite sprite;
    uint32_t last_frame;
} drawn_sprite;

typedef struct player {
    host *host;
    rng random;
    uint32_t frame;
    drawn_sprite *drawn;
    size_t count;
    ag_sprite updated[4];
    cache_outcome outcome;
} player;

static uint32_t side_in(player *self, const cache_stream *stream)
{
    uint32_t side = rng_between(&self->random, stream->least, stream->most);
    if (!stream->period)
        return side;
    double phase = (double)(self->frame % stream->period) / stream->period;
    return (uint32_t)(side * (1 - fabs(phase - 0.5)));
}

static void draw_for(player *self, ag_sprite sprite, uint32_t frames)
{
    REQUIRE(self->count < MOST_DRAWN);
    self->drawn[self->count++] = (drawn_sprite){sprite, self->frame + frames - 1};
}

static void add_from(player *self, const cache_stream *stream)
{
    uint32_t count =
        (uint32_t)(stream->rate * (self->frame + 1)) - (uint32_t)(stream->rate * self->frame);
    for (uint32_t at = 0; at < count; at++, self->outcome.added++) {
        uint32_t width = side_in(self, stream), height = side_in(self, stream);
        uint32_t flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM;
        if (stream->updates && self->updated[at].bits) {
            ag_sprite_desc *desc = host_image(self->host, width, height, flags);
            REQUIRE_OK(ag_atlas_update(self->host->atlas, self->updated[at], desc, NULL));
            image_free(desc);
            continue;
        }
        ag_sprite sprite = host_add(self->host, width, height, flags);
        if (stream->updates)
            self->updated[at] = sprite;
        draw_for(self, sprite,
                 stream->updates ? UINT32_MAX / 2 : rng_between(&self->random, 1, stream->life));
    }
}

/* They come over the first frames, among the others. */
static void add_steady(player *self, const cache_load *load)
{
    double cap = (double)load->page_side * load->page_side * load->pages;
    for (double area = cap * load->steady_share / STEADY_FRAMES; area > 0;) {
        uint32_t width = rng_between(&self->random, 8, 20),
                 height = rng_between(&self->random, 8, 20);
        area -= width * height;
        draw_for(self,
                 host_add(self->host, width, height, load->steady_flags | AG_SPRITE_WAIT_FOR_ROOM),
                 UINT32_MAX / 2);
    }
}

static void use_drawn(player *self)
{
    for (size_t at = self->count; at--;) {
        drawn_sprite *next = &self->drawn[at];
        bool goes = next->last_frame < self->frame;
        bool is_lost = !goes && ag_atlas_touch(self->host->atlas, next->sprite) == AG_STALE_HANDLE;
        self->outcome.lost += is_lost;
        if (goes || is_lost)
            *next = self->drawn[--self->count];
    }
}

static uint64_t count_misses(const host *h)
{
    ag_miss misses[1024];
    size_t count = COUNT_OF(misses);
    (void)ag_atlas_flush(h->atlas, misses, &count);
    return count;
}

/* What the atlas's threads would do between two frames, at times that do not vary. */
static void stand_in_for_threads(const player *self, const cache_load *load)
{
    REQUIRE_OK(ag_atlas_reclaim(self->host->atlas));
    if (self->frame % load->upkeep_period == 0)
        ag_upkeep_run(&self->host->atlas->pump.upkeep);
}

cache_outcome cache_load_play(host *h, const cache_load *load, void (*between_frames)(host *h))
{
    host_stop(h);
    h->options.gpu = (mock_desc){.no_texels = true, .frames_late = load->frames_in_flight};
    h->options.frames_in_flight = load->frames_in_flight;
    h->options.threads = load->upkeep_period != 0;
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .format = AG_FORMAT_R8,
               .page_width = load->page_side, .max_pages = load->pages);
    if (load->upkeep_period)
        ag_threads_detach(h->atlas->threads, &h->atlas->client);
    player self = {h, {load->seed}, .drawn = must_allocate(MOST_DRAWN, sizeof(drawn_sprite))};
    for (; self.frame < load->frames; self.frame++) {
        host_begin_frame(h);
        if (load->upkeep_period)
            stand_in_for_threads(&self, load);
        else if (!load->only_flushes)
            REQUIRE_OK(ag_atlas_step(h->atlas));
        if (between_frames)
            between_frames(h);
        use_drawn(&self);
        if (self.frame < STEADY_FRAMES)
            add_steady(&self, load);
        add_from(&self, &load->small);
        add_from(&self, &load->large);
        self.outcome.late += count_misses(h);
        host_draw(h);
    }
    free(self.drawn);
    self.outcome.stats = host_stats(h);
    return self.outcome;
}
