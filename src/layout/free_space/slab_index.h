/* A set of slabs that can be searched by position: their bounds, in nodes that have bounds too. */
#ifndef AG_LAYOUT_SLAB_INDEX_H
#define AG_LAYOUT_SLAB_INDEX_H

#include "layout/free_space/slab.h"

enum { AG_NODE_SLABS = AG_SCAN_MOST };

typedef struct ag_slab_node {
    ag_inset bounds[AG_NODE_SLABS];
    ag_slab *slabs[AG_NODE_SLABS];
} ag_slab_node;

typedef struct ag_node_entry {
    ag_inset bounds;
    uint64_t used;
    ag_slab_node *node; /* NULL while it is unused, but for the first */
} ag_node_entry;

/* All zeros is an empty set. */
typedef struct ag_slab_index {
    ag_node_entry *entries;
    size_t entry_count, entry_capacity;
    size_t first_with_room; /* no entry before this has any */
    size_t count;
} ag_slab_index;

/* Makes sure that the next insert will need no memory. */
bool ag_slab_index_reserve(ag_slab_index *index, ag_heap *heap);
void ag_slab_index_insert(ag_slab_index *index, ag_slab *slab, ag_inset bounds);
void ag_slab_index_remove(ag_slab_index *index, ag_heap *heap, const ag_slab *slab);
/* Does not free the slabs. */
void ag_slab_index_release(ag_slab_index *index, ag_heap *heap);

static inline ag_inset ag_slab_bounds(const ag_slab_index *index, const ag_slab *slab)
{
    return index->entries[slab->position / AG_NODE_SLABS]
        .node->bounds[slab->position % AG_NODE_SLABS];
}

static inline void ag_slab_set_bounds(ag_slab_index *index, const ag_slab *slab, ag_inset bounds)
{
    ag_node_entry *entry = &index->entries[slab->position / AG_NODE_SLABS];
    entry->node->bounds[slab->position % AG_NODE_SLABS] = bounds;
    entry->bounds = ag_inset_join(entry->bounds, bounds);
}

/* A walk over the slabs whose bounds overlap a place. The slab it is at may be removed. */
typedef struct ag_slab_walk {
    const ag_slab_index *index;
    ag_inset probe;
    size_t entry, entries_left;
    uint64_t rest;    /* the slabs of that entry that are still to come */
    uint64_t put_off; /* those of the first entry that come last */
} ag_slab_walk;

static inline uint64_t ag_entry_overlapping(const ag_node_entry *entry, ag_inset probe)
{
    if (!entry->used || !ag_inset_holds(entry->bounds, probe))
        return 0;
    return entry->used &
           ag_scan_holding(entry->node->bounds, ag_highest_bit(entry->used) + 1, probe);
}

/* It starts at `position`, which may be any number, and goes round once. */
static inline ag_slab_walk ag_walk_from(const ag_slab_index *index, ag_inset place, size_t position)
{
    if (!index->count)
        return (ag_slab_walk){.index = index};
    position = position / AG_NODE_SLABS < index->entry_count ? position : 0;
    size_t entry = position / AG_NODE_SLABS;
    ag_inset probe = ag_inset_inverse(place);
    uint64_t all = ag_entry_overlapping(&index->entries[entry], probe);
    uint64_t later = all & UINT64_MAX << position % AG_NODE_SLABS;
    return (ag_slab_walk){index, probe, entry, index->entry_count, later, all ^ later};
}

/* NULL at the end. */
static inline ag_slab *ag_walk_next(ag_slab_walk *walk)
{
    const ag_slab_index *index = walk->index;
    while (!walk->rest) {
        if (!walk->entries_left)
            return NULL;
        walk->entry = walk->entry + 1 < index->entry_count ? walk->entry + 1 : 0;
        walk->rest = --walk->entries_left
                         ? ag_entry_overlapping(&index->entries[walk->entry], walk->probe)
                         : walk->put_off;
    }
    uint32_t slot = ag_lowest_bit(walk->rest);
    walk->rest &= walk->rest - 1;
    return index->entries[walk->entry].node->slabs[slot];
}

#endif
