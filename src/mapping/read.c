/* Getting a snapshot: read sections and holds. */
#include "base/log.h"
#include "mapping/mapping.h"
#include "platform/thread.h"

/* The host's, on this thread. Asking liburcu instead would slow a section by a quarter. */
static AG_FAST_THREAD_LOCAL size_t open_sections;

static AG_NOINLINE void log_misuse(const ag_snapshot *snapshot, const char *mistake)
{
    if (snapshot)
        ag_log(snapshot->mapping->logger, AG_LOG_ERROR, "%s, so the call is ignored", mistake);
}

static inline ag_snapshot *enter_section(const ag_mapping *mapping)
{
    ag_rcu_enter();
    /* [publish] Acquire; pairs with the release in ag_mapping_publish(). */
    return atomic_load_explicit(&mapping->current, memory_order_acquire);
}

const ag_snapshot *ag_read_begin(const ag_mapping *mapping)
{
    open_sections++;
    return enter_section(mapping);
}

void ag_read_end(const ag_snapshot *snapshot)
{
    if (AG_UNLIKELY(!open_sections)) {
        log_misuse(snapshot, "ag_read_end: this thread is in no read section");
        return;
    }
    open_sections--;
    ag_rcu_leave();
}

const ag_snapshot *ag_snapshot_acquire(const ag_mapping *mapping)
{
    ag_snapshot *snapshot = enter_section(mapping);
    /* Relaxed, since the owner trusts the count only after this section has ended. */
    if (!atomic_fetch_add_explicit(&snapshot->holders, 1, memory_order_relaxed))
        atomic_fetch_add_explicit(&((ag_mapping *)mapping)->held_snapshots, 1,
                                  memory_order_relaxed);
    ag_rcu_leave();
    return snapshot;
}

void ag_snapshot_release(const ag_snapshot *snapshot)
{
    if (!snapshot)
        return;
    ag_mapping *mapping = (ag_mapping *)snapshot->mapping;
    atomic_size_t *holders = &((ag_snapshot *)snapshot)->holders;
    /* Relaxed: the caller's own hold, if it has one, happened before this. */
    size_t count = atomic_load_explicit(holders, memory_order_relaxed);
    /* [hold] Release; pairs with the acquire in is_held(). It acquires the other holders' reads for
     * the last one to pass on below. */
    while (count && !atomic_compare_exchange_weak_explicit(
                        holders, &count, count - 1, memory_order_acq_rel, memory_order_relaxed)) {
    }
    /* [held] Release; pairs with the acquire in ag_mapping_take_census(). */
    if (count == 1)
        atomic_fetch_sub_explicit(&mapping->held_snapshots, 1, memory_order_release);
    if (!count)
        log_misuse(
            snapshot,
            "ag_snapshot_release: the snapshot was released already, or is a read section's");
}

uint64_t ag_snapshot_epoch(const ag_snapshot *snapshot)
{
    return snapshot->epoch;
}
