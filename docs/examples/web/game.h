/* The battle of `atlasgate demo`, on an atlas without threads, in the current WebGL 2 context. */
#ifndef GAME_H
#define GAME_H

#include "cli/demo/actors.h"

#include <atlasgate/gl.h>

enum { PAGE_SIDE = 512, MAX_PAGES = 9 };
enum { FRAMES_PER_TURN = 8 }; /* a turn is a frame of the demo, which is too fast to watch */

/* When things last happened to an actor's sprite. */
typedef struct history {
    ag_sprite sprite;
    uint64_t placed, moved; /* frames; 0 is never */
} history;

/* Starts zeroed. */
typedef struct game {
    ag_gl *gl;
    ag_atlas *atlas;
    image_set images;
    demo_scene scene;
    actor_set actors;
    uint64_t frame;
    history histories[MOST_ACTORS];

    /* The newest frame, which is held until the next. */
    const ag_snapshot *snapshot;
    ag_sprite_info sprites[MOST_ACTORS];
    size_t sprite_count;
} game;

bool game_start(game *self, failure *why);
bool game_advance(game *self, failure *why);
void game_set_compaction(game *self, bool is_on);

/* See sprite_tag(). */
static inline uint32_t actor_of(const ag_location *at)
{
    return (uint32_t)(at->user_data >> 32);
}

static inline uint32_t image_index_of(const ag_location *at)
{
    return (uint32_t)at->user_data;
}

#endif
