/* A role that one thread at a time plays: a mutex that is handed over fairly, and that lets a
 * thread ask whether it is playing any role now, as it is inside a callback. */
#ifndef AG_SYNC_ROLE_H
#define AG_SYNC_ROLE_H

#include "platform/thread.h"

#include <stdbool.h>

typedef struct ag_role {
    ag_mutex next_in_line, playing;
} ag_role;

void ag_role_init(ag_role *role);
void ag_role_release(ag_role *role);

/* The thread is playing no role. */
void ag_role_take(ag_role *role);
void ag_role_drop(ag_role *role);
bool ag_role_is_being_played(void);

#endif
