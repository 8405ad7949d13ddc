/* A snapshot is a tree of three levels, indexed by slot: roots, branches and leaves of records.
 * A commit copies the path to each record that it changes and shares the rest, so nothing that a
 * reader reads is written once it has been published. */
#ifndef AG_MAPPING_TREE_H
#define AG_MAPPING_TREE_H

#include "atlasgate/snapshot.h"
#include "base/geometry.h"
#include "base/heap.h"
#include "base/list.h"
#include "mapping/handles.h"

#include <stdalign.h>

enum {
    AG_LEAF_SHIFT = 5,
    AG_LEAF_SLOTS = 1 << AG_LEAF_SHIFT,
    AG_BRANCH_SHIFT = 12,
    AG_BRANCH_SLOTS = 1 << AG_BRANCH_SHIFT,
    AG_BRANCH_LEAVES = AG_BRANCH_SLOTS / AG_LEAF_SLOTS,
};

/* Half a cache line. Its first 16 bytes lie as the last 16 of an ag_location do; see locate.h. */
typedef struct ag_record {
    uint64_t user_data;
    uint32_t stamp;    /* see ag_present_stamp(); a sprite that has gone leaves its generation */
    uint16_t page_row; /* in the snapshot's `pages`: 0 for none */
    uint8_t levels;
    uint8_t flags; /* as in ag_location */
    ag_box rect, region;
} ag_record;

typedef enum ag_level { AG_LEAVES, AG_BRANCHES, AG_NODE_LEVELS } ag_level;

typedef struct ag_node {
    struct ag_node *next_dead; /* the owner's */
    uint64_t born;             /* so also the last epoch in which anything under it changed */
} ag_node;

typedef struct ag_leaf {
    ag_node node;
    /* A bit for each slot. */
    uint32_t in_use;  /* its sprite has not been removed */
    uint32_t ancient; /* it last changed too long ago for `changed` to tell when */
    alignas(sizeof(ag_record)) ag_record records[AG_LEAF_SLOTS];
    uint32_t changed[AG_LEAF_SLOTS]; /* the low halves of epochs; see ag_slot_changed() */
} ag_leaf;

typedef struct ag_branch {
    ag_node node;
    const ag_leaf *leaves[AG_BRANCH_LEAVES];
    uint64_t pruned_changed; /* no slot of a leaf that was pruned from it has changed since */
} ag_branch;

/* The stamp of every slot of a pruned leaf: a sprite may have gone, but its generation is lost. */
enum { AG_PRUNED_STAMP = (AG_LAST_GENERATION + 1) << 1 };

/* Shared by all trees, for parts that have never shown a sprite or were pruned. They were born in
 * epoch 0, as no other node is. */
extern const ag_leaf ag_empty_leaf, ag_pruned_leaf;
extern const ag_branch ag_empty_branch;

/* What a lookup needs to know of a page. */
typedef struct ag_page_row {
    alignas(16) float size[4]; /* width, height, width, height: what the edges are divided by */
    /* The rest lies as the last 16 bytes of an ag_location do. */
    uint64_t zero;
    uint32_t id;
    uint16_t index, also_zero;
} ag_page_row;

typedef struct ag_page_table ag_page_table;

struct ag_snapshot {
    uint64_t epoch;
    uint64_t tag_bits;
    const ag_page_row *pages; /* the rows of `page_table` */
    ag_page_table *page_table;
    const ag_mapping *mapping;
    uint32_t slot_count; /* no later slot has ever shown a sprite */

    /* A line of its own, so that writing here does not disturb lookups. */
    alignas(AG_CACHE_LINE) atomic_size_t holders;
    /* The owner's. What is "dead" is shown here, and by no newer snapshot that is still alive. */
    ag_link by_age;
    ag_node *dead_nodes[AG_NODE_LEVELS];
    uint32_t dead_regions; /* a list of the gate's */
    uint32_t size;
    uint32_t leaf_count;     /* without the shared ones */
    uint64_t retired_before; /* the mapping's `ever_retired_bytes` when it was replaced */

    alignas(AG_CACHE_LINE) const ag_branch *roots[];
};

static inline size_t ag_snapshot_bytes(uint32_t roots)
{
    return sizeof(ag_snapshot) + roots * sizeof(ag_branch *);
}

static inline const ag_leaf *ag_leaf_of(const ag_snapshot *snapshot, uint32_t slot)
{
    const ag_branch *branch = snapshot->roots[slot >> AG_BRANCH_SHIFT];
    return branch->leaves[(slot >> AG_LEAF_SHIFT) % AG_BRANCH_LEAVES];
}

/* `slot` is below the snapshot's count. */
static inline const ag_record *ag_record_of(const ag_snapshot *snapshot, uint32_t slot)
{
    return &ag_leaf_of(snapshot, slot)->records[slot % AG_LEAF_SLOTS];
}

/* The last epoch in which a slot of the leaf changed. If that was over 2^32 commits before the
 * leaf's birth the answer is too late, which at worst has an unchanged slot listed as changed. */
static inline uint64_t ag_slot_changed(const ag_leaf *leaf, uint32_t slot)
{
    return leaf->node.born - (uint32_t)(leaf->node.born - leaf->changed[slot % AG_LEAF_SLOTS]);
}

/* The same, but never too late: 0 if it is not known. */
static inline uint64_t ag_slot_born(const ag_leaf *leaf, uint32_t slot)
{
    return leaf->ancient >> slot % AG_LEAF_SLOTS & 1 ? 0 : ag_slot_changed(leaf, slot);
}

/* The slot's sprite, or the last that it had. For a pruned slot it is a handle that never lives. */
static inline ag_sprite ag_sprite_in(const ag_snapshot *snapshot, uint32_t slot)
{
    uint32_t generation = ag_record_of(snapshot, slot)->stamp >> 1 & AG_LAST_GENERATION;
    return ag_sprite_from(snapshot->tag_bits, generation, slot);
}

static inline bool ag_record_is_visible(const ag_record *record)
{
    return record->stamp & 1;
}

static inline uint32_t ag_root_count(const ag_snapshot *snapshot)
{
    return ag_divide_up(snapshot->slot_count, AG_BRANCH_SLOTS);
}

#endif
