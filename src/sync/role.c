#include "sync/role.h"

/* For all roles together: atlases can share an owner thread, so a callback of one that waited for
 * another would be waiting for itself. */
static _Thread_local bool this_thread_is_playing;

void ag_role_init(ag_role *role)
{
    pthread_mutex_init(&role->next_in_line, NULL);
    pthread_mutex_init(&role->playing, NULL);
}

void ag_role_release(ag_role *role)
{
    pthread_mutex_destroy(&role->next_in_line);
    pthread_mutex_destroy(&role->playing);
}

void ag_role_take(ag_role *role)
{
    /* With one mutex, a busy owner thread would take it back before a waiter had woken. */
    pthread_mutex_lock(&role->next_in_line);
    pthread_mutex_lock(&role->playing);
    pthread_mutex_unlock(&role->next_in_line);
    this_thread_is_playing = true;
}

void ag_role_drop(ag_role *role)
{
    this_thread_is_playing = false;
    pthread_mutex_unlock(&role->playing);
}

bool ag_role_is_being_played(void)
{
    return this_thread_is_playing;
}
