/* What a cache is asked for, frame by frame. */
#ifndef BENCH_CACHE_SCENES_H
#define BENCH_CACHE_SCENES_H

#include "common/traces.h"

typedef struct wanted_sprite {
    uint32_t key, width, height;
} wanted_sprite;

static inline uint64_t area_with_gutter(const wanted_sprite *sprite)
{
    return (uint64_t)(sprite->width + 2 * GUTTER) * (sprite->height + 2 * GUTTER);
}

typedef struct cache_scene cache_scene;
struct cache_scene {
    const char *name;
    uint32_t page_width, page_height, max_pages;
    uint32_t frame_count, key_count;
    /* Sets `wanted` and `count` to what the frame draws. Frames come in order. */
    void (*advance)(cache_scene *self, uint32_t frame);
    wanted_sprite *wanted;
    uint32_t count;

    const ag_trace *trace;
    const ag_trace_op *next_op;
};

/* Text whose size changes in every frame, up and down again. A screen takes a tenth of the cap. */
cache_scene zooming_scene(void);
/* Thumbnails, two of which come into view in every frame, down a list and partly back. */
cache_scene scrolling_scene(void);
/* Twelve screens of icons, each 15% of the cap, of which another is chosen every 30 frames. */
cache_scene screens_scene(void);
/* Each frame draws the ids that are live. The most that one draws is at most 60% of the cap. */
cache_scene trace_scene(const bench_trace *from);
void free_scene(cache_scene *scene);

#endif
