#include "cache/scenes.h"

#include "common/measure.h"
#include "support/rng.h"

#include <math.h>

enum { PAGE_SIDE = 1024, FRAMES = 1200, KEYS_A_SCREEN = 2048 };
enum { SMALLEST_TEXT = 16, TEXT_SIZES = 32, SCREENS = 12, FRAMES_A_SCREEN = 30 };
enum { THUMBNAILS_SHOWN = 20, FRAMES_DOWN = 180, FRAMES_UP = 120 };

static cache_scene make_scene(const char *name, uint32_t max_pages, uint32_t key_count,
                              void (*advance)(cache_scene *self, uint32_t frame))
{
    return (cache_scene){
        name,   PAGE_SIDE, PAGE_SIDE, max_pages,
        FRAMES, key_count, advance,   .wanted = must_allocate(key_count, sizeof(wanted_sprite))};
}

/* A key always has the same size. */
static wanted_sprite sized(uint32_t key, uint32_t least, uint32_t most)
{
    rng random = {key};
    uint32_t width = rng_between(&random, least, most);
    return (wanted_sprite){key, width, rng_between(&random, least, most)};
}

static void fill_screen(cache_scene *self, uint32_t screen, double share, uint32_t least,
                        uint32_t most)
{
    double area = share * PAGE_SIDE * PAGE_SIDE * self->max_pages;
    for (self->count = 0; area > 0 && self->count < KEYS_A_SCREEN; self->count++) {
        self->wanted[self->count] = sized(screen * KEYS_A_SCREEN + self->count, least, most);
        area -= (double)area_with_gutter(&self->wanted[self->count]);
    }
}

static void zoom(cache_scene *self, uint32_t frame)
{
    uint32_t period = 2 * (TEXT_SIZES - 1), step = MIN(frame % period, period - frame % period);
    uint32_t size = SMALLEST_TEXT + step;
    fill_screen(self, step, 0.1, size * 2 / 3, size);
}

static void scroll(cache_scene *self, uint32_t frame)
{
    uint32_t period = FRAMES_DOWN + FRAMES_UP, phase = frame % period;
    uint32_t row = frame / period * (FRAMES_DOWN - FRAMES_UP) + MIN(phase, 2 * FRAMES_DOWN - phase);
    for (self->count = 0; self->count < THUMBNAILS_SHOWN; self->count++)
        self->wanted[self->count] = sized(2 * row + self->count, 90, 250);
}

static void change_screens(cache_scene *self, uint32_t frame)
{
    rng random = {frame / FRAMES_A_SCREEN};
    fill_screen(self, rng_below(&random, SCREENS), 0.15, 16, 64);
}

static void follow_trace(cache_scene *self, uint32_t frame)
{
    if (frame == 0) {
        self->next_op = self->trace->ops;
        self->count = 0;
    }
    for (const ag_trace_op *op; (op = self->next_op++)->verb != AG_TRACE_FRAME;) {
        const ag_trace_sprite *sprite = &self->trace->sprites[op->sprite];
        if (op->verb == AG_TRACE_ADD) {
            self->wanted[self->count++] =
                (wanted_sprite){sprite->id, sprite->width, sprite->height};
            continue;
        }
        wanted_sprite *gone = self->wanted;
        while (gone->key != sprite->id)
            gone++;
        *gone = self->wanted[--self->count];
    }
}

cache_scene zooming_scene(void)
{
    return make_scene("zooming", 2, TEXT_SIZES * KEYS_A_SCREEN, zoom);
}

cache_scene scrolling_scene(void)
{
    return make_scene("scrolling", 8, 2 * FRAMES + THUMBNAILS_SHOWN, scroll);
}

cache_scene screens_scene(void)
{
    return make_scene("changing screens", 2, SCREENS * KEYS_A_SCREEN, change_screens);
}

cache_scene trace_scene(const bench_trace *from)
{
    const ag_trace *trace = &from->trace;
    cache_scene scene = make_scene(from->name, 0, trace->id_count, follow_trace);
    scene.trace = trace;
    scene.page_width = trace->page_width;
    scene.page_height = trace->page_height;
    scene.frame_count = trace->frame_count;
    uint64_t most = 1;
    for (uint32_t frame = 0; frame < scene.frame_count; frame++) {
        follow_trace(&scene, frame);
        uint64_t area = 0;
        for (uint32_t i = 0; i < scene.count; i++)
            area += area_with_gutter(&scene.wanted[i]);
        most = MAX(most, area);
    }
    scene.max_pages = (uint32_t)ceil((double)most / 0.6 / scene.page_width / scene.page_height);
    return scene;
}

void free_scene(cache_scene *scene)
{
    free(scene->wanted);
}
