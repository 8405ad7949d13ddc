/* The lock whose holder is an atlas's owner. It is handed over fairly, and a thread can ask whether
 * it holds any such lock, as it does inside a callback. */
#ifndef AG_SYNC_OWNER_LOCK_H
#define AG_SYNC_OWNER_LOCK_H

#include "platform/thread.h"

#include <stdbool.h>

typedef struct ag_owner_lock {
    ag_mutex next_in_line, held;
} ag_owner_lock;

void ag_owner_lock_init(ag_owner_lock *lock);
void ag_owner_lock_release(ag_owner_lock *lock);

/* The thread holds no such lock. */
void ag_owner_lock_take(ag_owner_lock *lock);
void ag_owner_lock_drop(ag_owner_lock *lock);
bool ag_holds_an_owner_lock(void);

#endif
