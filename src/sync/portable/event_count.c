/* The word is twice the count, plus one if a thread may be asleep. A sleeper sets that bit, and
 * sleeps only while the whole word is unchanged. So a signal either finds the bit and wakes it, or
 * changes the word before it sleeps. Whoever clears the bit wakes every sleeper afterwards. */
#include "sync/event_count.h"

#include "platform/clock.h"
#include "platform/futex.h"

enum { HAS_SLEEPER = 1, ONE_EVENT = 2 };

uint32_t ag_event_count_read(const ag_event_count *events)
{
    return atomic_load(&events->word) / ONE_EVENT;
}

void ag_event_count_signal(ag_event_count *events)
{
    if (atomic_fetch_add(&events->word, ONE_EVENT) & HAS_SLEEPER) {
        atomic_fetch_and(&events->word, ~(uint32_t)HAS_SLEEPER);
        ag_futex_wake_all(&events->word);
    }
}

bool ag_event_count_wait(ag_event_count *events, uint32_t seen, uint64_t deadline)
{
    for (uint32_t word; (word = atomic_load(&events->word)) / ONE_EVENT == seen;) {
        if (deadline != AG_NEVER && ag_now() >= deadline)
            return false;
        if (atomic_compare_exchange_strong(&events->word, &word, word | HAS_SLEEPER))
            ag_futex_wait(&events->word, word | HAS_SLEEPER, deadline);
    }
    return true;
}
