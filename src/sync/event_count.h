/* An event count to sleep on: read it, look for work, and wait with what was read. A signal between
 * the reading and the waiting is not lost, and signalling is cheap while nobody sleeps. */
#ifndef AG_SYNC_EVENT_COUNT_H
#define AG_SYNC_EVENT_COUNT_H

#include "platform/clock.h"
#include "platform/compiler.h"

#include <stdatomic.h>

#ifdef AG_LIBURCU
#include <ck_ec.h>
#endif

/* Zero to start with. */
typedef struct ag_event_count {
#ifdef AG_LIBURCU
    struct ck_ec32 count;
#else
    _Atomic(uint32_t) word;
#endif
} ag_event_count;

uint32_t ag_event_count_read(const ag_event_count *events);
void ag_event_count_signal(ag_event_count *events);
/* Each returns false if the deadline came first. */
bool ag_event_count_wait(ag_event_count *events, uint32_t seen, uint64_t deadline);

static inline bool ag_event_count_spin(const ag_event_count *events, uint32_t seen,
                                       uint64_t deadline)
{
    while (ag_event_count_read(events) == seen) {
        if (deadline != AG_NEVER && ag_now() >= deadline)
            return false;
        ag_spin_hint();
    }
    return true;
}

#endif
