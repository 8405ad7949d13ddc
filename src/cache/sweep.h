/* Eviction by age alone: one pass over all slots, a slice at a time. */
#ifndef AG_CACHE_SWEEP_H
#define AG_CACHE_SWEEP_H

#include "cache/victims.h"

/* To begin one, zero it and set its ages. An age of 0 takes none. */
typedef struct ag_sweep {
    uint32_t age;       /* from which an evictable sprite goes */
    uint32_t blank_age; /* likewise, for one without area */
    uint32_t next_slot;
    uint32_t oldest_left; /* the greatest age among the evictable sprites that it has left */
    bool has_ended;
} ag_sweep;

/* Writes up to `most` victims, and returns how many. The work follows `most`. */
size_t ag_sweep_run(ag_sweep *sweep, const ag_uses *uses, const ag_mapping *mapping, uint64_t frame,
                    ag_victim *found, size_t most);

#endif
