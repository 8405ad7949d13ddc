/* A gate full of equal sprites, and an endless supply of plans that move random ones. */
#ifndef BENCH_COMMON_GRID_H
#define BENCH_COMMON_GRID_H

#include "atlasgate/gate.h"
#include "common/measure.h"
#include "support/rng.h"

enum { GRID_SPARE_CELLS = 16384, GRID_MOST_MOVES = 64 };

typedef struct sprite_grid {
    ag_gate *gate;
    const ag_mapping *mapping;
    uint32_t count;
    ag_sprite *sprites;
    uint32_t *cells; /* where each sprite is, or is planned to be */
    ag_page *pages;
    uint32_t spare[GRID_SPARE_CELLS];
    uint32_t spare_count;
    uint32_t *order; /* every sprite once, shuffled; plans go round it */
    uint32_t next;
    rng random;
} sprite_grid;

sprite_grid *grid_create(uint32_t sprites, const ag_allocator *allocator);
void grid_destroy(sprite_grid *grid);

/* Moves of scattered sprites to free cells. The grid assumes that they will commit. */
void grid_plan(sprite_grid *grid, ag_entry *moves, size_t count);
/* Plans so many moves, and begins them. */
ag_ticket grid_begin(sprite_grid *grid, size_t count);
/* Reports, commits, reclaims, and takes back what came free. */
void grid_finish(sprite_grid *grid, ag_ticket ticket);
/* Takes back the cells that the gate has freed. */
void grid_take_freed(sprite_grid *grid);

/* Handles drawn at random, with repeats. Release them with free(). */
ag_sprite *grid_draw(sprite_grid *grid, size_t count);

#endif
