/* A random cache at its cap, of the kind that must never miss a frame: demand is steady or changes
 * gradually, and the frames in flight and the next need a given share of the cap together. */
#ifndef AG_TESTS_ATLAS_CACHE_LOAD_H
#define AG_TESTS_ATLAS_CACHE_LOAD_H

#include "support/host.h"

/* Sprites that come at a steady rate, and are each drawn for a while. */
typedef struct cache_stream {
    double rate;          /* a frame */
    uint32_t least, most; /* of a side, at the top of the wave */
    uint32_t life;        /* the most frames for which one is drawn */
    uint32_t period;      /* of the wave on which the sides halve and grow again; 0 for none */
    bool updates;         /* the same sprites get new pixels instead */
} cache_stream;

typedef struct cache_load {
    uint64_t seed;
    uint32_t page_side, pages, frames_in_flight, frames;
    bool only_flushes;
    /* Not 0 for an atlas with threads that get no core, but for upkeep once in so many frames. */
    uint32_t upkeep_period;
    double steady_share;   /* of the cap, in small sprites that every frame draws */
    uint32_t steady_flags; /* AG_SPRITE_... */
    cache_stream small, large;
} cache_load;

typedef struct cache_outcome {
    uint64_t added, late; /* the second counts what each flush has missed */
    uint64_t lost;        /* sprites that went while every frame used them */
    ag_atlas_stats stats;
} cache_outcome;

cache_load cache_load_from(uint64_t seed, double share);
/* Starts the host's atlas anew. `between_frames` may be NULL. */
cache_outcome cache_load_play(host *h, const cache_load *load, void (*between_frames)(host *h));

#endif
