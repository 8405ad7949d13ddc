/* The list of what one thread serves, and the bell on which that thread sleeps.
 *
 * Only that thread and whoever adds or removes an entry take the lock. So a serving thread that is
 * preempted holds up no other, and asking for service never waits. */
#ifndef AG_SYNC_ROSTER_H
#define AG_SYNC_ROSTER_H

#include "base/list.h"
#include "platform/memory.h"
#include "platform/thread.h"
#include "sync/bell.h"

#include <stdalign.h>
#include <stdatomic.h>

/* Zeros to start with. */
typedef struct ag_roster_entry {
    ag_link link;
    atomic_bool requested;
    bool leaving;
} ag_roster_entry;

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
typedef struct ag_roster {
    alignas(AG_CACHE_LINE) ag_bell bell;
    alignas(AG_CACHE_LINE) ag_mutex lock;
    ag_cond visit_ended;
    ag_link entries;
    const ag_roster_entry *visited;
} ag_roster;

/* The roster is all zeros, and must be released even if this fails. */
bool ag_roster_init(ag_roster *roster);
void ag_roster_release(ag_roster *roster);

void ag_roster_add(ag_roster *roster, ag_roster_entry *entry);
/* Waits for a visit to the entry that is under way. */
void ag_roster_remove(ag_roster *roster, ag_roster_entry *entry);
bool ag_roster_is_empty(ag_roster *roster);

/* Any thread. Marks the entry and rings the bell, unless it is marked already. */
void ag_roster_request(ag_roster *roster, ag_roster_entry *entry);

/* The serving thread. Ends the visit to `previous`, and begins one to the entry after it, or to the
 * first after NULL. Returns NULL after the last. */
ag_roster_entry *ag_roster_visit_next(ag_roster *roster, ag_roster_entry *previous);
/* Clears the mark, and returns whether it was set. */
bool ag_roster_take_request(ag_roster_entry *entry);

#define AG_EACH_VISIT(entry, roster)                                                               \
    for (ag_roster_entry * (entry) = NULL; ((entry) = ag_roster_visit_next(roster, entry));)

#endif
