#include "sync/role.h"

/* For all roles together: atlases can share an owner thread, so a callback of one that waited for
 * another would be waiting for itself. */
static AG_THREAD_LOCAL bool this_thread_is_playing;

void ag_role_init(ag_role *role)
{
    ag_mutex_init(&role->next_in_line);
    ag_mutex_init(&role->playing);
}

void ag_role_release(ag_role *role)
{
    ag_mutex_release(&role->next_in_line);
    ag_mutex_release(&role->playing);
}

void ag_role_take(ag_role *role)
{
    /* With one mutex, a busy owner thread would take it back before a waiter had woken. */
    ag_mutex_lock(&role->next_in_line);
    ag_mutex_lock(&role->playing);
    ag_mutex_unlock(&role->next_in_line);
    this_thread_is_playing = true;
}

void ag_role_drop(ag_role *role)
{
    this_thread_is_playing = false;
    ag_mutex_unlock(&role->playing);
}

bool ag_role_is_being_played(void)
{
    return this_thread_is_playing;
}
