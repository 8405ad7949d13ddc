/* The worst frame of a renderer that makes 200 changes a frame, at three sizes of atlas.
 *
 * One atlas is filled with keyed glyphs, churned, emptied in random order, and left idle. Another
 * has a cap of about as many, and is given evictable glyphs until long after it is full. A frame is
 * all that the render thread does, its step included. Each phase keeps the best of three runs: a
 * real stall comes back in every run, and the machine's noise does not. */
#include "benchmarks.h"
#include "common/hosts.h"

#include <math.h>

#define STB_RECT_PACK_IMPLEMENTATION
#define STBRP_STATIC
#include <stb/stb_rect_pack.h>

enum { CHANGES = 200, RUNS = 3, PHASE_FRAMES = 600, QUICK_PHASE_FRAMES = 20 };
enum { PAGE_SIDE = 2048, GLYPHS_A_PAGE = PAGE_SIDE * PAGE_SIDE / (18 * 18) };
enum { FILL, CHURN, EMPTY, IDLE, AT_CAP, PHASES };

typedef struct worst_frame {
    double cpu_ns, wall_ns;
} worst_frame;

typedef struct game {
    const settings *run;
    host *host;
    uint32_t sprite_flags;
    ag_sprite *sprites; /* NULL if the atlas evicts them */
    uint32_t count;
    uint64_t last_key;
} game;

/* The unit of the targets: the CPU time in which stb_rect_pack packs 1,000 glyphs. */
static double measure_unit(void)
{
    static stbrp_rect glyphs[1000];
    static stbrp_node skyline[PAGE_SIDE];
    double best = INFINITY;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < (int)COUNT_OF(glyphs); i++)
            glyphs[i] = (stbrp_rect){.w = 8 + 7 * i % 19, .h = 12 + 5 * i % 17};
        uint64_t start = thread_cpu_ns();
        stbrp_context page;
        stbrp_init_target(&page, PAGE_SIDE, PAGE_SIDE, skyline, PAGE_SIDE);
        REQUIRE(stbrp_pack_rects(&page, glyphs, COUNT_OF(glyphs)));
        best = fmin(best, (double)(thread_cpu_ns() - start));
    }
    return best;
}

/* One that the atlas pushes back is not counted, so filling takes a frame longer. */
static void add_glyph(game *self)
{
    ag_sprite_desc desc = random_glyph(&self->host->random);
    self->last_key++;
    desc.flags = self->sprite_flags;
    desc.key = &self->last_key;
    desc.key_size = sizeof self->last_key;
    ag_status status = ag_atlas_add(self->host->atlas, &desc,
                                    self->sprites ? &self->sprites[self->count] : NULL, NULL);
    self->count +=
        REQUIRE_ONE_OF(status, ONLY(AG_OK) | ONLY(AG_QUEUE_FULL) | ONLY(AG_BACKLOG)) == AG_OK;
}

static void remove_glyph(game *self)
{
    ag_sprite *chosen = &self->sprites[rng_below(&self->host->random, self->count--)];
    host_remove(self->host, *chosen);
    *chosen = self->sprites[self->count];
}

static void play_frame(game *self, uint32_t removes, uint32_t adds, worst_frame *worst)
{
    uint64_t cpu = thread_cpu_ns(), wall = now_ns();
    for (uint32_t i = 0; i < removes && self->count; i++)
        remove_glyph(self);
    for (uint32_t i = 0; i < adds; i++)
        add_glyph(self);
    draw_frame(self->host);
    end_frame(self->host);
    worst->wall_ns = fmax(worst->wall_ns, (double)(now_ns() - wall));
    worst->cpu_ns = fmax(worst->cpu_ns, (double)(thread_cpu_ns() - cpu));
    if (self->host->options.threads)
        pause_between_frames(self->run);
}

static game start_game(const settings *run, bool threads, uint32_t max_pages)
{
    ag_atlas_desc desc = {.format = AG_FORMAT_R8, .page_width = PAGE_SIDE, .max_pages = max_pages};
    return (game){.run = run, .host = start_renderer(threads, (mock_desc){0}, desc)};
}

static void play_once(const settings *run, bool threads, uint32_t sprites, worst_frame *worst)
{
    uint32_t frames = run->quick ? QUICK_PHASE_FRAMES : PHASE_FRAMES;
    game own = start_game(run, threads, AG_MAX_PAGES);
    own.sprites = allocate_touched(sprites, sizeof *own.sprites);
    while (own.count < sprites)
        play_frame(&own, 0, MIN(sprites - own.count, (uint32_t)CHANGES), &worst[FILL]);
    for (uint32_t frame = 0; frame < frames; frame++)
        play_frame(&own, CHANGES / 2, CHANGES / 2, &worst[CHURN]);
    while (own.count)
        play_frame(&own, CHANGES, 0, &worst[EMPTY]);
    for (uint32_t frame = 0; frame < frames; frame++)
        play_frame(&own, 0, 0, &worst[IDLE]);
    REQUIRE_EQUAL(host_stats(own.host).sprites, 0);
    host_destroy(own.host);
    free(own.sprites);

    game cache = start_game(run, threads, (sprites + GLYPHS_A_PAGE - 1) / GLYPHS_A_PAGE);
    cache.sprite_flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM;
    /* Filling was measured above, so most of it is done in large frames that do not count. */
    while (cache.count < sprites * 2 / 3)
        play_frame(&cache, 0, 10 * CHANGES, &(worst_frame){0});
    for (uint32_t frame = 0; frame < frames / 10; frame++)
        play_frame(&cache, 0, 0, &(worst_frame){0});
    for (uint32_t frame = 0; frame < (sprites / 3 + GLYPHS_A_PAGE) / CHANGES + frames; frame++)
        play_frame(&cache, 0, CHANGES, &worst[AT_CAP]);
    for (uint32_t frame = 0; frame < frames / 4; frame++)
        play_frame(&cache, 0, 0, &worst[AT_CAP]);
    REQUIRE(host_stats(cache.host).sprites_evicted > 0);
    host_destroy(cache.host);
}

/* Returns the unit, as it was beside these runs. */
static double measure(const settings *run, bool threads, const population *size)
{
    static const char *const phases[PHASES] = {"filling", "churning", "emptying", "idle",
                                               "evicting at a cap"};
    worst_frame best[PHASES];
    double unit = INFINITY;
    for (int round = 0; round < (run->quick ? 1 : RUNS); round++) {
        worst_frame worst[PHASES] = {0};
        play_once(run, threads, size->sprites, worst);
        unit = fmin(unit, measure_unit());
        for (int i = 0; i < PHASES; i++)
            best[i] = round == 0 ? worst[i]
                                 : (worst_frame){fmin(best[i].cpu_ns, worst[i].cpu_ns),
                                                 fmin(best[i].wall_ns, worst[i].wall_ns)};
    }
    for (int i = 0; i < PHASES; i++) {
        report_value(threads ? "stalls with threads" : "stalls without threads", size->name,
                     phases[i], best[i].cpu_ns);
        if (threads)
            report_value("stalls in wall time", size->name, phases[i], best[i].wall_ns);
    }
    return unit;
}

void bench_stalls(const settings *run)
{
    static const population sizes[] = {{"10k", 10000}, {"100k", 100000}, {"1M", 1000000}};
    double unit = INFINITY;
    for (size_t i = 0; i < (run->quick ? 1 : COUNT_OF(sizes)); i++) {
        unit = fmin(unit, measure(run, false, &sizes[i]));
        unit = fmin(unit, measure(run, true, &sizes[i]));
    }
    report_value("stall unit", "1,000 glyphs", "stb_rect_pack", unit);
}
