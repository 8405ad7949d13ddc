/* The functions of linux.c, for any other system. */
#include "platform/clock.h"
#include "platform/futex.h"
#include "platform/thread.h"

#if !AG_LINUX_CALLS
#include <stdatomic.h>

typedef struct sleeper {
    struct sleeper *next;
    const void *word;
    ag_cond woken;
} sleeper;

/* Only the library's own few threads sleep here, so one list serves every word. */
static ag_mutex sleepers_lock = AG_MUTEX_INITIALIZER;
static sleeper *sleepers;

void ag_futex_wait(const void *word, uint32_t expected, uint64_t deadline)
{
    sleeper self = {.word = word};
    if (!ag_cond_init(&self.woken)) {
        ag_sleep(AG_MILLISECOND);
        return;
    }
    ag_mutex_lock(&sleepers_lock);
    if (atomic_load((const _Atomic(uint32_t) *)word) == expected) {
        self.next = sleepers;
        sleepers = &self;
        ag_cond_wait(&self.woken, &sleepers_lock, deadline);
        sleeper **link = &sleepers;
        while (*link != &self)
            link = &(*link)->next;
        *link = self.next;
    }
    ag_mutex_unlock(&sleepers_lock);
    ag_cond_release(&self.woken);
}

void ag_futex_wake_all(const void *word)
{
    ag_mutex_lock(&sleepers_lock);
    for (sleeper *each = sleepers; each; each = each->next)
        if (each->word == word)
            ag_cond_signal(&each->woken);
    ag_mutex_unlock(&sleepers_lock);
}

void ag_futex_forget_sleepers(void)
{
    ag_mutex_init(&sleepers_lock);
    sleepers = NULL;
}

/* Windows has FlushProcessWriteBuffers(), but under wine that orders nothing. */
bool ag_fence_all_threads(void)
{
    return false;
}

void ag_schedule_as_responsive(void)
{
}

void ag_schedule_as_background(void)
{
}
#endif
