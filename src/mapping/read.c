/* Getting a snapshot: read sections and holds. */
#include "mapping/mapping.h"

const ag_snapshot *ag_read_begin(const ag_mapping *mapping)
{
    ag_rcu_enter();
    /* [publish] Acquire; pairs with the release in ag_mapping_publish(). */
    return atomic_load_explicit(&mapping->current, memory_order_acquire);
}

void ag_read_end(const ag_snapshot *snapshot)
{
    (void)snapshot;
    ag_rcu_leave();
}

const ag_snapshot *ag_snapshot_acquire(const ag_mapping *mapping)
{
    ag_snapshot *snapshot = (ag_snapshot *)ag_read_begin(mapping);
    /* Relaxed, since the owner trusts the count only after this section has ended. */
    atomic_fetch_add_explicit(&snapshot->holders, 1, memory_order_relaxed);
    ag_rcu_leave();
    return snapshot;
}

void ag_snapshot_release(const ag_snapshot *snapshot)
{
    /* [hold] Release; pairs with the acquire in is_held(). */
    if (snapshot)
        atomic_fetch_sub_explicit(&((ag_snapshot *)snapshot)->holders, 1, memory_order_release);
}

uint64_t ag_snapshot_epoch(const ag_snapshot *snapshot)
{
    return snapshot->epoch;
}
