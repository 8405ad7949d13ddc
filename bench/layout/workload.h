/* A trace as the packers are fed it: for each frame, the removes and then the adds. */
#ifndef AG_BENCH_WORKLOAD_H
#define AG_BENCH_WORKLOAD_H

#include "atlasgate/base.h"
#include "trace/reader.h"

typedef struct sprite_size {
    uint16_t width, height;
} sprite_size;

/* Sprites are numbered in the order of their adds. */
typedef struct workload_frame {
    uint32_t adds_end;    /* the sprites up to this one have been added */
    uint32_t removes_end; /* an index into `removes` */
    uint64_t area;        /* live, or removed in this frame */
} workload_frame;

typedef struct workload {
    sprite_size *sizes;
    uint32_t *removes;
    workload_frame *frames;
    uint32_t sprite_count, remove_count, frame_count;
    uint64_t added_area, peak_area;
} workload;

/* Each sprite of the trace's first `frames` becomes `copies` sprites; with a seed other than 0, it
 * becomes a random number of them with that mean. */
workload workload_make(const ag_trace *trace, uint32_t frames, uint32_t copies, uint64_t seed);
void workload_free(workload *load);

uint32_t random_below(uint64_t *state, uint32_t bound);
/* Each ends the program on failure. The memory is zeroed. */
void must_succeed(ag_status status);
void *must_allocate(size_t count, size_t size);

static inline uint32_t size_area(sprite_size size)
{
    return (uint32_t)size.width * size.height;
}

#endif
