/* The two packers behind one face, and the replay that measures either. */
#ifndef AG_BENCH_PACKER_H
#define AG_BENCH_PACKER_H

#include "workload.h"

enum { MOVES_IN_SLICE = 256 };

typedef struct rules {
    uint32_t page_width, page_height, max_pages;
    uint64_t budget;
    uint32_t held_frames; /* how much longer than its own frame a vacated region is kept */
    bool rotate, between_pages_only;
} rules;

typedef struct tally {
    uint32_t pages; /* open now */
    uint64_t moved_area, refused_area;
} tally;

typedef struct frame_work {
    uint32_t first_add, adds_end;
    const uint32_t *removes;
    uint32_t remove_count;
} frame_work;

typedef struct packer {
    void *(*create)(const workload *load, const rules *given, tally *counts);
    void (*play_frame)(void *self, const frame_work *work);
    void (*destroy)(void *self);
} packer;

extern const packer layout_packer, repack_packer;

typedef struct outcome {
    double mean_pages, mean_bound, moved_per_added, refused_percent;
    uint32_t peak_pages;
    double ns_per_op; /* of thread CPU time; an operation is an add or a remove */
} outcome;

outcome replay(const packer *with, const workload *load, const rules *given);
/* In microseconds. Each frame counts with its best time in `runs` replays, which drops the noise.
 */
double worst_frame(const packer *with, const workload *load, const rules *given, int runs);

double thread_seconds(void);

#endif
