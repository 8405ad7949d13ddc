#include "sync/owner_lock.h"

/* For all locks together: atlases can share an owner thread, so a callback of one that waited for
 * another would be waiting for itself. */
static AG_THREAD_LOCAL bool this_thread_holds_one;

void ag_owner_lock_init(ag_owner_lock *lock)
{
    ag_mutex_init(&lock->next_in_line);
    ag_mutex_init(&lock->held);
}

void ag_owner_lock_release(ag_owner_lock *lock)
{
    ag_mutex_release(&lock->next_in_line);
    ag_mutex_release(&lock->held);
}

void ag_owner_lock_take(ag_owner_lock *lock)
{
    /* With one mutex, a busy owner thread would take it back before a waiter had woken. */
    ag_mutex_lock(&lock->next_in_line);
    ag_mutex_lock(&lock->held);
    ag_mutex_unlock(&lock->next_in_line);
    this_thread_holds_one = true;
}

void ag_owner_lock_drop(ag_owner_lock *lock)
{
    this_thread_holds_one = false;
    ag_mutex_unlock(&lock->held);
}

bool ag_holds_an_owner_lock(void)
{
    return this_thread_holds_one;
}
