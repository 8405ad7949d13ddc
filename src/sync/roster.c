#include "sync/roster.h"

#include "platform/clock.h"
#include "platform/sanitizer.h"

bool ag_roster_init(ag_roster *roster)
{
    ag_mutex_init(&roster->lock);
    ag_list_init(&roster->entries);
    return ag_cond_init(&roster->visit_ended);
}

void ag_roster_release(ag_roster *roster)
{
    ag_cond_release(&roster->visit_ended);
    ag_mutex_release(&roster->lock);
}

void ag_roster_add(ag_roster *roster, ag_roster_entry *entry)
{
    ag_mutex_lock(&roster->lock);
    ag_list_insert_before(&roster->entries, &entry->link);
    ag_mutex_unlock(&roster->lock);
    /* A request from before now rang in vain, and no later one would ring. */
    if (atomic_load(&entry->requested))
        ag_bell_ring(&roster->bell);
}

void ag_roster_remove(ag_roster *roster, ag_roster_entry *entry)
{
    ag_mutex_lock(&roster->lock);
    entry->leaving = true;
    while (roster->visited == entry)
        ag_cond_wait(&roster->visit_ended, &roster->lock, AG_NEVER);
    ag_list_unlink(&entry->link);
    ag_mutex_unlock(&roster->lock);
}

bool ag_roster_is_empty(ag_roster *roster)
{
    ag_mutex_lock(&roster->lock);
    bool empty = ag_list_is_empty(&roster->entries);
    ag_mutex_unlock(&roster->lock);
    return empty;
}

void ag_roster_request(ag_roster *roster, ag_roster_entry *entry)
{
    /* [request] Pairs with the fence in ag_roster_take_request(). Without them this could see a
     * mark that is being cleared, while the serving thread misses what the caller has stored. */
    ag_full_fence();
    if (!atomic_load_explicit(&entry->requested, memory_order_relaxed) &&
        !atomic_exchange(&entry->requested, true))
        ag_bell_ring(&roster->bell);
}

bool ag_roster_take_request(ag_roster_entry *entry)
{
    if (!atomic_exchange(&entry->requested, false))
        return false;
    /* [request] Pairs with the fence in ag_roster_request(). */
    ag_full_fence();
    return true;
}

static ag_roster_entry *entry_at(ag_link *link)
{
    return AG_CONTAINER(link, ag_roster_entry, link);
}

ag_roster_entry *ag_roster_visit_next(ag_roster *roster, ag_roster_entry *previous)
{
    ag_mutex_lock(&roster->lock);
    /* An entry stays linked while it is visited. */
    ag_link *link = previous ? previous->link.next : roster->entries.next;
    while (link != &roster->entries && entry_at(link)->leaving)
        link = link->next;
    ag_roster_entry *next = link == &roster->entries ? NULL : entry_at(link);
    roster->visited = next;
    if (previous && previous->leaving)
        ag_cond_broadcast(&roster->visit_ended);
    ag_mutex_unlock(&roster->lock);
    return next;
}
