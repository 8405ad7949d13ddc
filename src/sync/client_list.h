/* The list of what one thread serves, and the event count on which that thread sleeps.
 *
 * Only that thread and whoever adds or removes an entry take the lock. So a serving thread that is
 * preempted holds up no other, and asking for service never waits. */
#ifndef AG_SYNC_CLIENT_LIST_H
#define AG_SYNC_CLIENT_LIST_H

#include "base/list.h"
#include "platform/memory.h"
#include "platform/thread.h"
#include "sync/event_count.h"

#include <stdalign.h>
#include <stdatomic.h>

/* Zeros to start with. */
typedef struct ag_client_entry {
    ag_link link;
    atomic_bool requested;
    bool leaving;
} ag_client_entry;

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
typedef struct ag_client_list {
    alignas(AG_CACHE_LINE) ag_event_count events;
    alignas(AG_CACHE_LINE) ag_mutex lock;
    ag_cond visit_ended;
    ag_link entries;
    const ag_client_entry *visited;
} ag_client_list;

/* The list is all zeros, and must be released even if this fails. */
bool ag_client_list_init(ag_client_list *list);
void ag_client_list_release(ag_client_list *list);

void ag_client_list_add(ag_client_list *list, ag_client_entry *entry);
/* Waits for a visit to the entry that is under way. */
void ag_client_list_remove(ag_client_list *list, ag_client_entry *entry);
bool ag_client_list_is_empty(ag_client_list *list);

/* Any thread. Marks the entry and signals the event count, unless it is marked already. */
void ag_client_list_request(ag_client_list *list, ag_client_entry *entry);

/* The serving thread. Ends the visit to `previous`, and begins one to the entry after it, or to the
 * first after NULL. Returns NULL after the last. */
ag_client_entry *ag_client_list_visit_next(ag_client_list *list, ag_client_entry *previous);
/* Clears the mark, and returns whether it was set. */
bool ag_client_list_take_request(ag_client_entry *entry);

#define AG_EACH_VISIT(entry, list)                                                                 \
    for (ag_client_entry * (entry) = NULL; ((entry) = ag_client_list_visit_next(list, entry));)

#endif
