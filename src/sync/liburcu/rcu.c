/* liburcu's "bulletproof" flavour, because a host's threads come and go without telling us. With
 * the others an unregistered reader is silently unprotected, and a thread that exits registered
 * hangs the writer. Only its exported functions are used, so none of its code is inlined here. */
#include "sync/rcu.h"

#include "platform/sanitizer.h"
#include "platform/thread.h"

#include <urcu/urcu-bp.h>

/* Orders sections before the end of a synchronize, and nothing else: an edge the other way would
 * hide real races. */
static const char section_token;

void ag_rcu_enter(void)
{
    urcu_bp_read_lock();
}

void ag_rcu_leave(void)
{
    AG_TSAN_RELEASE(&section_token);
    urcu_bp_read_unlock();
}

bool ag_rcu_inside(void)
{
    return urcu_bp_read_ongoing() != 0;
}

void ag_rcu_synchronize(void)
{
    urcu_bp_synchronize_rcu();
    AG_TSAN_ACQUIRE(&section_token);
}

void ag_rcu_prepare(void)
{
    /* liburcu prepares itself as it is loaded. */
}

bool ag_rcu_survive_fork(void)
{
    return ag_call_around_fork(urcu_bp_before_fork, urcu_bp_after_fork_parent,
                               urcu_bp_after_fork_child);
}
