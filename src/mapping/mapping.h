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
#include "mapping/pool.h"
#include "mapping/tree.h"
#include "sync/rcu.h"

/* A larger table replaces a full one, which is kept for the snapshots that point to it. */
typedef struct ag_page_table {
    struct ag_page_table *older;
    size_t capacity;
    ag_page_row rows[];
} ag_page_table;

enum { AG_QUARANTINED_SNAPSHOTS = 16 };

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_mapping {
    /* A line of its own: every reader loads it. */
    alignas(AG_CACHE_LINE) _Atomic(ag_snapshot *) current;
    alignas(AG_CACHE_LINE) ag_handles handles;
    alignas(AG_CACHE_LINE) ag_grace grace; /* its stamps are epochs */
    ag_heap *heap;
    const ag_logger *logger;
    ag_link replaced; /* oldest first */
    ag_pool leaves, branches, snapshots;
    ag_page_table *pages;
    size_t retired_bytes; /* as of the last collection */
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

/* No living snapshot shows a sprite on a page with this index. */
ag_status ag_mapping_describe_page(ag_mapping *mapping, ag_page page);

/* At most what one commit will copy. Start from zeros. */
typedef struct ag_commit_need {
    uint32_t leaves, branches;
    uint32_t slot_count, last_slot;
} ag_commit_need;

void ag_commit_need_slot(ag_commit_need *need, uint32_t slot);
/* Sets the memory aside until it is withdrawn: after the commit, or instead of it. */
ag_status ag_mapping_promise(ag_mapping *mapping, const ag_commit_need *need);
void ag_mapping_withdraw(ag_mapping *mapping, const ag_commit_need *need);

/* The nodes of one level that a draft has copied, and their copies, both by `next_dead`. */
typedef struct ag_copied_nodes {
    ag_node *originals, *copies;
} ag_copied_nodes;

/* The next snapshot, while nobody can see it. */
typedef struct ag_next_snapshot {
    ag_snapshot *snapshot;
    uint64_t epoch;
    ag_copied_nodes leaves, branches;
    size_t replaced_bytes;
} ag_next_snapshot;

/* A commit, from promised memory: draft, edit, and then publish or scrap. Only the draft that was
 * begun last may be edited or published, and a scrapped one's memory is as promised again. */
ag_next_snapshot ag_mapping_draft(ag_mapping *mapping, const ag_commit_need *need);
ag_record *ag_mapping_edit(ag_mapping *mapping, ag_next_snapshot *draft, uint32_t slot);
void ag_mapping_publish(ag_mapping *mapping, const ag_next_snapshot *draft);
void ag_mapping_scrap(ag_mapping *mapping, const ag_next_snapshot *draft);

/* Passes on the dead regions of a snapshot that is going. `heir` is the next older, or NULL. */
typedef void ag_bequeath(void *user, uint32_t dead_regions, ag_snapshot *heir);
/* Frees the replaced snapshots that nothing can see. Returns whether a holder keeps one. */
bool ag_mapping_collect(ag_mapping *mapping, ag_bequeath *bequeath, void *user);

typedef struct ag_mapping_census {
    uint64_t held, held_and_replaced; /* snapshots */
    uint64_t retired_bytes;
} ag_mapping_census;

ag_mapping_census ag_mapping_take_census(const ag_mapping *mapping);

#endif
