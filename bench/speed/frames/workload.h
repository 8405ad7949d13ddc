/* A trace, made ready for a render loop, and perhaps scaled up to larger pages. */
#ifndef BENCH_FRAMES_WORKLOAD_H
#define BENCH_FRAMES_WORKLOAD_H

#include "common/traces.h"

typedef struct change {
    uint32_t sprite; /* the index of its add */
    uint16_t width, height;
    bool adds;
    bool is_drawn; /* an add that its own frame does not remove */
} change;

typedef struct workload {
    uint32_t page_width, page_height, texel_bytes, largest_side;
    uint32_t change_count, frame_count;
    change *changes;
    uint32_t *frame_starts; /* and the end of the last */
} workload;

/* With a `page_side`, pages are that large, and as many copies of the trace play at once as keep
 * their number the same. It ends with the frame that reaches `most_changes`. */
workload make_workload(const bench_trace *from, uint32_t page_side, uint32_t texel_bytes,
                       uint32_t most_changes);
void free_workload(workload *load);

#endif
