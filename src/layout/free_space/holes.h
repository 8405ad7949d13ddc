/* A set of rectangles that can be searched by position and by size.
 *
 * They lie in buckets of near neighbours. A search by position skips the buckets whose bounds are
 * elsewhere, a search by size those in which that size has missed before, and both scan the rest.
 */
#ifndef AG_LAYOUT_HOLES_H
#define AG_LAYOUT_HOLES_H

#include "base/heap.h"
#include "layout/free_space/misses.h"
#include "layout/free_space/steps.h"

enum { AG_BUCKET_HOLES = 256, AG_GROUP_BUCKETS = 16 };

typedef struct ag_bucket {
    ag_inset *holes;
    ag_misses misses;
    ag_inset centre;
    uint32_t count;
    bool loose; /* a hole has gone since the bounds were drawn tight */
} ag_bucket;

/* All zeros is an empty set. */
typedef struct ag_holes {
    ag_misses misses;
    ag_bucket *buckets;
    ag_inset *bounds;
    ag_misses *groups; /* the misses of each AG_GROUP_BUCKETS in a row */
    size_t bucket_count, bucket_capacity, bounds_capacity, group_capacity;
} ag_holes;

/* A list with room to be scanned. */
typedef struct ag_insets {
    ag_inset *items;
    size_t count, capacity;
} ag_insets;

/* What a search by position found. It is valid until the set changes. */
typedef struct ag_nearby {
    ag_insets holes;
    uint32_t *slots; /* ascending */
    size_t slot_capacity;
    size_t home; /* the bucket that new holes here belong in */
    size_t steps;
} ag_nearby;

static inline bool ag_insets_reserve(ag_insets *list, ag_heap *heap, size_t more)
{
    return AG_GROW(heap, list->items, list->capacity, list->count + more + AG_SCAN_STEP);
}

void ag_insets_release(ag_insets *list, ag_heap *heap);
void ag_nearby_release(ag_nearby *nearby, ag_heap *heap);
void ag_holes_release(ag_holes *set, ag_heap *heap);

/* Each returns false, with the set unchanged, if memory runs out. */
bool ag_holes_reset(ag_holes *set, ag_heap *heap, ag_inset only);
/* Finds the holes that overlap or touch `place`. */
bool ag_holes_near(ag_holes *set, ag_heap *heap, ag_inset place, ag_nearby *nearby);
/* Removes the holes in the first `removed` slots of `nearby`, and adds `added`. Unless they have
 * `grown`, each of those is part of one that is removed. */
bool ag_holes_replace(ag_holes *set, ag_heap *heap, const ag_nearby *nearby, size_t removed,
                      const ag_insets *added, bool grown);

/* A search by size that is under way. The set must not change meanwhile. */
typedef struct ag_size_search {
    size_t next;  /* a bucket */
    size_t until; /* no bucket from this one on has had a fit */
    size_t steps;
    ag_inset found[AG_BUCKET_HOLES];
} ag_size_search;

/* Lists in `found` the holes of one more bucket that `size` fits. Returns 0 at the end. */
size_t ag_holes_fitting(ag_holes *set, ag_size size, ag_size_search *search);
/* Likewise, but it skips the buckets that can have no such hole in `zone`. */
size_t ag_holes_fitting_in(ag_holes *set, ag_size size, ag_inset zone, ag_size_search *search);
/* The same for one given bucket. `found` has room for AG_BUCKET_HOLES. */
size_t ag_bucket_fitting(ag_bucket *bucket, ag_size size, ag_inset *found, size_t *steps);

static inline void ag_size_search_start(ag_size_search *search)
{
    search->next = search->until = search->steps = 0;
}

#endif
