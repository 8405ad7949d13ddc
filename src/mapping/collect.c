/* Freeing replaced snapshots; mapping.h says why this is neither early nor late. */
#include "mapping/mapping.h"

static bool is_held(const ag_snapshot *snapshot)
{
    /* [hold] Acquire; pairs with ag_snapshot_release().
     * Without it the frees that follow could overtake the holder's last reads. */
    return atomic_load_explicit(&snapshot->holders, memory_order_acquire) != 0;
}

static void bequeath_nodes(ag_mapping *mapping, ag_node *node, ag_pool *pool,
                           const ag_snapshot *heir, ag_node **inherited)
{
    while (node) {
        ag_node *next = node->next_dead;
        if (heir && node->born <= heir->epoch) {
            node->next_dead = *inherited;
            *inherited = node;
        } else {
            ag_pool_give(pool, mapping->heap, node);
        }
        node = next;
    }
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

static void free_snapshot(ag_mapping *mapping, ag_snapshot *snapshot, ag_snapshot *heir)
{
    bequeath_nodes(mapping, snapshot->dead_leaves, &mapping->leaves, heir,
                   heir ? &heir->dead_leaves : NULL);
    bequeath_nodes(mapping, snapshot->dead_branches, &mapping->branches, heir,
                   heir ? &heir->dead_branches : NULL);
    ag_list_unlink(&snapshot->by_age);
    quarantine(mapping, snapshot);
}

bool ag_mapping_collect(ag_mapping *mapping, ag_bequeath *bequeath, void *user)
{
    uint64_t passed = ag_grace_passed(&mapping->grace);
    ag_snapshot *heir = NULL;
    AG_EACH_LINK(link, &mapping->replaced) {
        ag_snapshot *snapshot = AG_CONTAINER(link, ag_snapshot, by_age);
        if (snapshot->epoch >= passed)
            break;
        mapping->retired_bytes -= snapshot->retired_bytes;
        snapshot->retired_bytes = 0;
        if (is_held(snapshot)) {
            heir = snapshot;
            continue;
        }
        bequeath(user, snapshot->dead_regions, heir);
        free_snapshot(mapping, snapshot, heir);
    }
    ag_pool_trim(&mapping->leaves, mapping->heap);
    ag_pool_trim(&mapping->branches, mapping->heap);
    ag_pool_trim(&mapping->snapshots, mapping->heap);
    return heir != NULL;
}

ag_mapping_census ag_mapping_take_census(const ag_mapping *mapping)
{
    uint64_t passed = ag_grace_passed(&mapping->grace);
    ag_mapping_census census = {0};
    AG_EACH_LINK(link, &mapping->replaced) {
        const ag_snapshot *snapshot = AG_CONTAINER(link, ag_snapshot, by_age);
        census.held_and_replaced += is_held(snapshot);
        if (snapshot->epoch >= passed)
            census.retired_bytes += snapshot->retired_bytes;
    }
    census.held = census.held_and_replaced + is_held(ag_mapping_newest(mapping));
    return census;
}
