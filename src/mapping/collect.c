/* Freeing replaced snapshots; mapping.h says why this is neither early nor late.
 *
 * A round visits the snapshots that holders kept, oldest first, and then those whose grace period
 * has passed since. It can stop after any node or region, and goes on from there. */
#include "mapping/mapping.h"

static ag_snapshot *snapshot_at(const ag_link *link)
{
    return AG_CONTAINER(link, ag_snapshot, by_age);
}

static bool is_held(const ag_snapshot *snapshot)
{
    /* [hold] Acquire; pairs with ag_snapshot_release().
     * Without it the frees that follow could overtake the holder's last reads. */
    return atomic_load_explicit(&snapshot->holders, memory_order_acquire) != 0;
}

static void pass_on_nodes(ag_mapping *mapping, ag_snapshot *going, ag_snapshot *older,
                          ag_level level, size_t *allowance)
{
    ag_node *node = going->dead_nodes[level];
    for (; node && *allowance; --*allowance) {
        ag_node *next = node->next_dead;
        if (older && node->born <= older->epoch) {
            node->next_dead = older->dead_nodes[level];
            older->dead_nodes[level] = node;
        } else {
            ag_pool_give(&mapping->nodes[level], mapping->heap, node);
        }
        node = next;
    }
    going->dead_nodes[level] = node;
}

static void quarantine(ag_mapping *mapping, ag_snapshot *snapshot)
{
    ag_snapshot *oldest = mapping->quarantine[mapping->oldest_quarantined];
    mapping->quarantine[mapping->oldest_quarantined] = snapshot;
    mapping->oldest_quarantined = (mapping->oldest_quarantined + 1) % AG_QUARANTINED_SNAPSHOTS;
    if (!oldest)
        return;
    if (oldest->size == mapping->snapshots.block_size)
        ag_pool_give(&mapping->snapshots, mapping->heap, oldest);
    else
        ag_free(mapping->heap, oldest, oldest->size);
}

/* Returns false if the allowance ran out first. */
static bool free_snapshot(ag_mapping *mapping, ag_snapshot *going, ag_region_keeper regions,
                          size_t *allowance)
{
    ag_link *before = going->by_age.previous;
    ag_snapshot *older = before == &mapping->kept ? NULL : snapshot_at(before);
    regions.pass_on(regions.user, going, older, allowance);
    for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
        pass_on_nodes(mapping, going, older, level, allowance);
    if (going->dead_regions || going->dead_nodes[AG_LEAVES] || going->dead_nodes[AG_BRANCHES])
        return false;
    ag_list_unlink(&going->by_age);
    ag_page_table_drop(mapping->heap, going->page_table);
    quarantine(mapping, going);
    return true;
}

/* What had been retired before the oldest snapshot from `link` on was. */
static uint64_t retired_before(const ag_mapping *mapping, const ag_link *link)
{
    return link == &mapping->waiting ? mapping->ever_retired_bytes
                                     : snapshot_at(link)->retired_before;
}

/* NULL at the end of a round. */
static ag_snapshot *next_to_visit(ag_mapping *mapping, uint64_t passed)
{
    if (mapping->visited->next == &mapping->kept) {
        ag_link *oldest = mapping->waiting.next;
        if (oldest == &mapping->waiting || snapshot_at(oldest)->epoch >= passed)
            return NULL;
        ag_list_move_to_end(&mapping->kept, oldest);
        mapping->retired_bytes =
            mapping->ever_retired_bytes - retired_before(mapping, mapping->waiting.next);
    }
    return snapshot_at(mapping->visited->next);
}

bool ag_mapping_collect(ag_mapping *mapping, ag_region_keeper regions, size_t *allowance)
{
    uint64_t passed = ag_grace_passed(&mapping->grace);
    for (ag_snapshot *snapshot; (snapshot = next_to_visit(mapping, passed));) {
        if (!*allowance)
            return false;
        if (is_held(snapshot))
            mapping->visited = &snapshot->by_age;
        else if (!free_snapshot(mapping, snapshot, regions, allowance))
            return false;
        *allowance -= *allowance != 0;
    }
    if (!ag_mapping_trim_pools(mapping, allowance))
        return false;
    ag_mapping_restart_collection(mapping);
    return true;
}

bool ag_mapping_keeps(const ag_mapping *mapping, uint64_t from, uint64_t until)
{
    const ag_snapshot *newest = ag_mapping_newest(mapping);
    if (from >= until || from > newest->epoch)
        return false;
    /* No epoch is missing among those that wait. */
    if (until >
        (ag_list_is_empty(&mapping->waiting) ? newest : snapshot_at(mapping->waiting.next))->epoch)
        return true;
    /* From both ends, since questions are about the oldest or the latest. */
    const ag_link *early = mapping->kept.next, *late = mapping->kept.previous;
    for (; early != &mapping->kept; early = early->next, late = late->previous) {
        if (snapshot_at(early)->epoch >= from)
            return snapshot_at(early)->epoch < until;
        if (snapshot_at(late)->epoch < until)
            return snapshot_at(late)->epoch >= from;
    }
    return false;
}

/* The oldest snapshot whose grace period has not passed. It is sought from both ends: it is the
 * first while a reader is stuck, and near the last once that reader has left. */
static const ag_link *first_unpassed(const ag_mapping *mapping)
{
    uint64_t passed = ag_grace_passed(&mapping->grace);
    const ag_link *early = mapping->waiting.next, *late = mapping->waiting.previous;
    for (; early != &mapping->waiting; early = early->next, late = late->previous) {
        if (snapshot_at(late)->epoch < passed)
            return late->next;
        if (snapshot_at(early)->epoch >= passed)
            break;
    }
    return early;
}

ag_mapping_census ag_mapping_take_census(const ag_mapping *mapping)
{
    bool newest_is_held = is_held(ag_mapping_newest(mapping));
    /* [held] Acquire; pairs with ag_snapshot_release().
     * Without it destroying the mapping could overtake the last holder's reads. */
    uint64_t held = atomic_load_explicit(&mapping->held_snapshots, memory_order_acquire);
    return (ag_mapping_census){.held = held,
                               .held_and_replaced = held - (held && newest_is_held),
                               .retired_bytes = mapping->ever_retired_bytes -
                                                retired_before(mapping, first_unpassed(mapping))};
}
