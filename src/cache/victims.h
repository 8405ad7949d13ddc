/* Choosing what to evict: the evictable sprites, least recently used first, a slice at a time.
 *
 * Readers keep no list in order. One scan puts the candidates in a heap, which then serves until it
 * is empty: a use only makes a sprite younger than all that are in it, so skipping those that were
 * used since the scan leaves the exact order. */
#ifndef AG_CACHE_VICTIMS_H
#define AG_CACHE_VICTIMS_H

#include "atlasgate/snapshot.h"
#include "base/chunks.h"
#include "base/geometry.h"
#include "cache/uses.h"

/* A sprite, and the word to claim it with. */
typedef struct ag_victim {
    ag_sprite sprite;
    ag_use use;
} ag_victim;

typedef struct ag_victim_list {
    ag_victim *items;
    size_t count, capacity;
} ag_victim_list;

/* All zeros to start with. */
typedef struct ag_victims {
    ag_chunks heap; /* of ages as the scan began, each above its slot */
    uint32_t count;
    uint32_t next_slot; /* of the scan; 0 if none is under way */
    uint64_t scan_frame;
    /* Set it if the owner calls, who needs no read section. A long one delays the grace period,
     * by 10 ms with liburcu, and so the very space that is being freed. */
    bool is_owners;
    bool has_begun_anew; /* the last call gave the first of a scan, and so perhaps some again */
} ag_victims;

/* Writes sprites that are idle in `frame`, oldest first, and returns how many: enough to make up
 * `wanted` with the `had` that the caller has left, or with none if it has begun anew. The work
 * follows `wanted`, so with many sprites the first calls find none. */
size_t ag_victims_find(ag_victims *victims, ag_heap *heap, const ag_uses *uses, uint64_t frame,
                       ag_victim *found, size_t wanted, size_t had);
void ag_victim_list_release(ag_victim_list *list, ag_heap *heap);
void ag_victims_release(ag_victims *victims, ag_heap *heap);

#endif
