/* Choosing what to evict: the evictable sprites, least recently used first.
 *
 * Readers keep no list in order. One scan puts the candidates in a heap, which serves until it is
 * empty: a use only makes a sprite younger than all that are in it, so skipping those that were
 * used since the scan leaves the exact order. */
#ifndef AG_CACHE_VICTIMS_H
#define AG_CACHE_VICTIMS_H

#include "cache/uses.h"

/* All zeros to start with. */
typedef struct ag_victims {
    uint64_t *heap; /* age at the scan, above the slot */
    size_t count, capacity;
    uint64_t scan_frame;
    uint32_t scan_age; /* the least that the scan took; 0 if it is worth repeating */
} ag_victims;

/* Takes the oldest sprite that has not been used for `least_age` frames, which is at least 1, and
 * gives its word to claim it with. 0 if there is none, or no memory to look. */
ag_use ag_victims_next(ag_victims *victims, ag_heap *heap, const ag_uses *uses, uint64_t frame,
                       uint32_t least_age, ag_sprite *sprite);
/* Some that were taken have been spared. */
void ag_victims_start_over(ag_victims *victims);
void ag_victims_release(ag_victims *victims, ag_heap *heap);

#endif
