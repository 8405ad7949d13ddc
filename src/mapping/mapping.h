/* The owner's side of snapshots: drafting the next one, publishing it, and freeing old ones.
 *
 * Why nothing is freed early. A replaced snapshot can be seen by a read section that began before
 * it was replaced, or through a hold. A hold is counted inside such a section, so once a grace
 * period has passed the count can only fall, and a zero read after that is final.
 *
 * Why nothing is kept late. Whatever was shown in the epochs [born, died) is listed by the newest
 * living snapshot of that range. When that one goes, the thing passes to the next older living
 * snapshot if that is in the range too, and is freed if not. So a snapshot held for ever collects
 * only what it shows. */
#ifndef AG_MAPPING_MAPPING_H
#define AG_MAPPING_MAPPING_H

#include "mapping/handles.h"
#include "mapping/page_table.h"
#include "mapping/pool.h"
#include "sync/rcu.h"

enum { AG_QUARANTINED_SNAPSHOTS = 16 };

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_mapping {
    /* A line of its own: every reader loads it. */
    alignas(AG_CACHE_LINE) _Atomic(ag_snapshot *) current;
    alignas(AG_CACHE_LINE) atomic_size_t held_snapshots; /* those whose `holders` is not 0 */
    alignas(AG_CACHE_LINE) ag_handles handles;
    alignas(AG_CACHE_LINE) ag_grace grace; /* its stamps are epochs */
    ag_heap *heap;
    const ag_logger *logger;
    /* Replaced snapshots, oldest first. A collection moves each from `waiting` to `kept` once its
     * grace period has passed. There it stays while it is held, or partly freed. */
    ag_link kept, waiting;
    ag_link *visited; /* the last of `kept` that this round has found held, or the head */
    ag_pool nodes[AG_NODE_LEVELS], snapshots;
    ag_page_table *pages; /* for the next snapshot */
    size_t retired_bytes; /* what the commits that replaced those in `waiting` left behind */
    uint64_t ever_retired_bytes;
    /* The snapshots that went last, whose memory is not reused yet. A host that releases one of
     * them again finds no hold, and so cannot end a hold of a newer snapshot. */
    ag_snapshot *quarantine[AG_QUARANTINED_SNAPSHOTS];
    size_t oldest_quarantined;
};

ag_status ag_mapping_init(ag_mapping *mapping, ag_heap *heap, const ag_logger *logger);
/* No snapshot can be seen any more. */
void ag_mapping_release(ag_mapping *mapping);

static inline ag_snapshot *ag_mapping_newest(const ag_mapping *mapping)
{
    /* Relaxed, since only the owner, who stored it, calls this. */
    return atomic_load_explicit(&mapping->current, memory_order_relaxed);
}

/* No living snapshot shows a sprite in this row. */
ag_status ag_mapping_describe_page(ag_mapping *mapping, uint32_t row, ag_page page);
/* Publishes a snapshot in which the sprites of `row` are on `page`. No draft may be published
 * afterwards that was begun before. AG_OUT_OF_MEMORY changes nothing. */
ag_status ag_mapping_replace_page(ag_mapping *mapping, uint32_t row, ag_page page);

/* At most what one commit will copy. Start from zeros. */
typedef struct ag_commit_need {
    uint32_t leaves, branches;
    uint32_t lowest_slot, slot_count, last_slot;
} ag_commit_need;

/* Counts a node each time the slots step into another, which is exact for a sorted plan. */
static inline void ag_commit_need_slot(ag_commit_need *need, uint32_t slot)
{
    uint32_t step = need->slot_count ? slot ^ need->last_slot : UINT32_MAX;
    need->last_slot = slot;
    need->lowest_slot = need->slot_count ? AG_MIN(need->lowest_slot, slot) : slot;
    need->slot_count = AG_MAX(need->slot_count, slot + 1);
    need->leaves += step >= AG_LEAF_SLOTS;
    need->branches += step >= AG_BRANCH_SLOTS;
}

/* Sets the memory aside until it is unreserved: after the commit, or instead of it. */
ag_status ag_mapping_reserve(ag_mapping *mapping, const ag_commit_need *need);
void ag_mapping_unreserve(ag_mapping *mapping, const ag_commit_need *need);

/* See ag_pool_cool() and ag_pool_trim(). */
bool ag_mapping_cool_pools(ag_mapping *mapping, bool is_idle);
bool ag_mapping_trim_pools(ag_mapping *mapping, size_t *allowance);

/* The nodes of one level that a draft has copied, and their copies, both by `next_dead`. */
typedef struct ag_copied_nodes {
    ag_node *originals, *copies;
} ag_copied_nodes;

/* The next snapshot, while nobody can see it. */
typedef struct ag_snapshot_draft {
    ag_snapshot *snapshot;
    uint64_t epoch;
    ag_copied_nodes copied[AG_NODE_LEVELS];
    size_t replaced_bytes;
} ag_snapshot_draft;

/* A commit, from reserved memory: draft, edit, and then publish or scrap. Only the draft that was
 * begun last may be edited or published, and a scrapped one's memory is as reserved again. */
ag_snapshot_draft ag_mapping_draft(ag_mapping *mapping, const ag_commit_need *need);
/* `in_use` is false if the slot's sprite is being removed. */
ag_record *ag_mapping_edit(ag_mapping *mapping, ag_snapshot_draft *draft, uint32_t slot,
                           bool in_use);
/* Drops the slot's leaf, of which no slot is in use or has been edited. */
void ag_mapping_prune_leaf(ag_mapping *mapping, ag_snapshot_draft *draft, uint32_t slot);
void ag_mapping_publish(ag_mapping *mapping, const ag_snapshot_draft *draft);
void ag_mapping_scrap(ag_mapping *mapping, const ag_snapshot_draft *draft);

/* For a block of the pool of snapshots. It has no roots yet. */
void ag_mapping_start_snapshot(ag_mapping *mapping, ag_snapshot *snapshot, uint64_t epoch,
                               uint32_t slot_count);

/* Publishes a snapshot without the leaves under these roots that hold nothing and have not changed
 * after the epoch `settled`, if there are any. As after ag_mapping_replace_page(), older drafts are
 * then of no use. AG_OUT_OF_MEMORY changes nothing. */
ag_status ag_mapping_prune(ag_mapping *mapping, uint32_t first_root, uint32_t roots,
                           uint64_t settled);

/* Empties the dead regions of a snapshot that is going, for one of the allowance each. `older` is
 * the next older living snapshot, or NULL. */
typedef struct ag_region_keeper {
    void *user;
    void (*pass_on)(void *user, ag_snapshot *going, ag_snapshot *older, size_t *allowance);
} ag_region_keeper;

/* Frees the replaced snapshots that nothing can see, for one of the allowance for each snapshot,
 * node and region. Returns false if that ran out; the next call goes on from there. */
bool ag_mapping_collect(ag_mapping *mapping, ag_region_keeper regions, size_t *allowance);

/* Has the next collection look again at the snapshots that it has found held. */
static inline void ag_mapping_restart_collection(ag_mapping *mapping)
{
    mapping->visited = &mapping->kept;
}

/* Whether a snapshot with an epoch in [from, until) has not been freed yet. */
bool ag_mapping_keeps(const ag_mapping *mapping, uint64_t from, uint64_t until);

typedef struct ag_mapping_census {
    uint64_t held, held_and_replaced; /* snapshots */
    uint64_t retired_bytes;
} ag_mapping_census;

ag_mapping_census ag_mapping_take_census(const ag_mapping *mapping);

/* `draft` is the one that has been neither published nor scrapped, or NULL. */
const char *ag_mapping_validate(const ag_mapping *mapping, const ag_snapshot_draft *draft);

#endif
