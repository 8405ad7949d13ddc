/* A gate full of equal sprites, and an endless supply of plans that move random ones. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "atlasgate/gate.h"
#include "measure.h"

enum { SCENE_SPARE_CELLS = 16384, SCENE_MOST_MOVES = 64 };

typedef struct scene {
    ag_gate *gate;
    const ag_mapping *mapping;
    uint32_t count;
    ag_sprite *sprites;
    uint32_t *cells; /* where each sprite is, or is planned to be */
    ag_page *pages;
    uint32_t spare[SCENE_SPARE_CELLS];
    uint32_t spare_count;
    uint32_t *order; /* every sprite once, shuffled; plans go round it */
    uint32_t next;
    uint64_t random;
} scene;

scene *scene_create(uint32_t sprites, const ag_allocator *allocator);
void scene_destroy(scene *world);

/* Moves of scattered sprites to free cells. The scene assumes that they will commit. */
void scene_plan(scene *world, ag_entry *moves, size_t count);
/* Plans so many moves, and begins them. */
ag_ticket scene_begin(scene *world, size_t count);
/* Reports, commits, reclaims, and takes back what came free. */
void scene_finish(scene *world, ag_ticket ticket);
/* Takes back the cells that the gate has freed. */
void scene_take_freed(scene *world);

/* Handles drawn at random, with repeats. Release them with free(). */
ag_sprite *scene_draw(scene *world, size_t count);

#endif
