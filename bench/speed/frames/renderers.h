/* Two renderers that do the same for a frame: one has an atlas, and one a shelf allocator behind a
 * mutex. Each writes every new sprite and its gutter into a staging ring, and looks it up once. */
#ifndef BENCH_FRAMES_RENDERERS_H
#define BENCH_FRAMES_RENDERERS_H

#include "frames/workload.h"

typedef enum renderer_kind {
    WITH_SHELF,
    WITHOUT_THREADS,
    WITH_THREADS,
    WITHOUT_COMPACTION, /* and without threads */
} renderer_kind;

typedef struct renderer renderer;

renderer *renderer_create(renderer_kind kind, const workload *load);
void renderer_destroy(renderer *self);

/* Plays the next frame, and returns how many textures exist while it is drawn. */
uint32_t renderer_play_frame(renderer *self);

#endif
