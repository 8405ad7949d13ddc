/* Which texels of a page are taken, as boxes that do not overlap. */
#ifndef AG_GATE_GRID_H
#define AG_GATE_GRID_H

#include "base/geometry.h"
#include "gate/slab.h"

/* The size of the items of the slab that is passed as `blocks`. Grids may share one. */
enum { AG_GRID_BLOCK_BYTES = 64 };

typedef struct ag_grid {
    uint32_t *cells;
    uint32_t columns, rows;
} ag_grid;

bool ag_grid_init(ag_grid *grid, ag_heap *heap, uint32_t width, uint32_t height);
/* It does not give back the blocks of any boxes that it still has. */
void ag_grid_release(ag_grid *grid, ag_heap *heap);
/* `to` is empty, and every box of `from` lies on it. They become its own, so release `from`. */
void ag_grid_hand_over(ag_grid *to, const ag_grid *from);

/* In all of these, `box` lies on the page and is not empty. */
bool ag_grid_overlaps(const ag_grid *grid, const ag_slab *blocks, ag_box box);
/* AG_OVERLAP or AG_OUT_OF_MEMORY, which change nothing. */
ag_status ag_grid_insert(ag_grid *grid, ag_slab *blocks, ag_box box);
void ag_grid_remove(ag_grid *grid, ag_slab *blocks, ag_box box);
/* Removing a small box reads a chain of cache lines. Starts to load the one at `depth`, from 0. */
void ag_grid_prefetch(const ag_grid *grid, const ag_slab *blocks, ag_box box, uint32_t depth);

/* For checks. */
bool ag_grid_has(const ag_grid *grid, const ag_slab *blocks, ag_box box);
/* Adds to `area` and `block_count` what it has. */
const char *ag_grid_validate(const ag_grid *grid, const ag_slab *blocks, uint64_t *area,
                             size_t *block_count);

#endif
