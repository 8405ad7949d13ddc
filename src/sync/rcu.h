/* Read sections and grace periods, from liburcu/ or from portable/.
 *
 * A writer unlinks something, takes a stamp, and frees the thing once that stamp has passed.
 * Whoever may block reads the newest stamp, synchronizes, and passes it. Every section that could
 * see the thing began before the stamp was taken, and so before that synchronize did. */
#ifndef AG_SYNC_RCU_H
#define AG_SYNC_RCU_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

void ag_rcu_enter(void);
void ag_rcu_leave(void);
bool ag_rcu_inside(void);
/* Blocks until every section that was under way has ended. */
void ag_rcu_synchronize(void);
/* Does ahead of time what would otherwise slow sections down. Any thread, any number of times. */
void ag_rcu_prepare(void);
/* Installs the handlers for fork(). Once only; false if memory ran out. */
bool ag_rcu_survive_fork(void);

/* All zeros has nothing to wait for. */
typedef struct ag_grace {
    _Atomic(uint64_t) newest, passed;
} ag_grace;

/* One thread at a time. */
static inline uint64_t ag_grace_stamp(ag_grace *grace)
{
    uint64_t stamp = atomic_load_explicit(&grace->newest, memory_order_relaxed) + 1;
    /* [stamp] Release; pairs with ag_grace_newest().
     * Without it a grace period could be counted that began before the unlinking. */
    atomic_store_explicit(&grace->newest, stamp, memory_order_release);
    return stamp;
}

static inline uint64_t ag_grace_newest(const ag_grace *grace)
{
    /* [stamp] Acquire; pairs with ag_grace_stamp(). */
    return atomic_load_explicit(&grace->newest, memory_order_acquire);
}

static inline uint64_t ag_grace_passed(const ag_grace *grace)
{
    /* [passed] Acquire; pairs with ag_grace_pass().
     * Without it the frees that follow could overtake the last reader. */
    return atomic_load_explicit(&grace->passed, memory_order_acquire);
}

static inline bool ag_grace_is_wanted(const ag_grace *grace)
{
    return ag_grace_passed(grace) < ag_grace_newest(grace);
}

/* `stamp` was read before a synchronize that has now returned. Any thread. */
void ag_grace_pass(ag_grace *grace, uint64_t stamp);

#endif
