/* An atlas with threads of its own and a back end, and the chores that benchmarks of it share. */
#ifndef BENCH_STAGE_H
#define BENCH_STAGE_H

#include "atlasgate/atlas.h"
#include "atlasgate/cpu.h"
#include "measure.h"

typedef struct stage_desc {
    ag_atlas_desc atlas; /* its size, back end and threads are filled in */
    uint32_t thread_flags;
    /* Instead of the CPU back end with one worker: one that the host drains, and which, like a
     * GPU's, does no work on the CPU. */
    bool without_pixels;
} stage_desc;

typedef struct stage {
    ag_atlas *atlas;
    const ag_mapping *mapping;
    ag_threads *threads;
    ag_cpu *cpu;
} stage;

stage *stage_create(stage_desc desc);
void stage_destroy(stage *set);

/* A sprite whose pixels are borrowed, and which waits when the atlas pushes back. With `pixels`
 * NULL it is blank, and at most 64 texels a side. */
ag_sprite_desc stage_sprite(uint32_t width, uint32_t height, const void *pixels);

/* Adds blank squares and publishes them. */
void stage_fill(stage *set, uint32_t side, ag_sprite *sprites, size_t count);
/* Removes `removed` random ones of `sprites[0..count)`, and leaves the rest at its start. */
void stage_thin(stage *set, ag_sprite *sprites, size_t count, size_t removed, uint64_t *random);
/* Returns once all that was asked for is done, and all that was replaced is free. */
void stage_settle(stage *set);

ag_atlas_stats stage_stats(stage *set);

#endif
