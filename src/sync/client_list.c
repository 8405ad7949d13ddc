#include "sync/client_list.h"

#include "platform/clock.h"
#include "platform/sanitizer.h"

bool ag_client_list_init(ag_client_list *list)
{
    ag_mutex_init(&list->lock);
    ag_list_init(&list->entries);
    return ag_cond_init(&list->visit_ended);
}

void ag_client_list_release(ag_client_list *list)
{
    ag_cond_release(&list->visit_ended);
    ag_mutex_release(&list->lock);
}

void ag_client_list_add(ag_client_list *list, ag_client_entry *entry)
{
    ag_mutex_lock(&list->lock);
    ag_list_insert_before(&list->entries, &entry->link);
    ag_mutex_unlock(&list->lock);
    /* A request from before now signalled in vain, and no later one would signal. */
    if (atomic_load(&entry->requested))
        ag_event_count_signal(&list->events);
}

void ag_client_list_remove(ag_client_list *list, ag_client_entry *entry)
{
    ag_mutex_lock(&list->lock);
    entry->leaving = true;
    while (list->visited == entry)
        ag_cond_wait(&list->visit_ended, &list->lock, AG_NEVER);
    ag_list_unlink(&entry->link);
    ag_mutex_unlock(&list->lock);
}

bool ag_client_list_is_empty(ag_client_list *list)
{
    ag_mutex_lock(&list->lock);
    bool empty = ag_list_is_empty(&list->entries);
    ag_mutex_unlock(&list->lock);
    return empty;
}

void ag_client_list_request(ag_client_list *list, ag_client_entry *entry)
{
    /* [request] Pairs with the fence in ag_client_list_take_request(). Without them this could see
     * a mark that is being cleared, while the serving thread misses what the caller has stored. */
    ag_full_fence();
    if (!atomic_load_explicit(&entry->requested, memory_order_relaxed) &&
        !atomic_exchange(&entry->requested, true))
        ag_event_count_signal(&list->events);
}

bool ag_client_list_take_request(ag_client_entry *entry)
{
    if (!atomic_exchange(&entry->requested, false))
        return false;
    /* [request] Pairs with the fence in ag_client_list_request(). */
    ag_full_fence();
    return true;
}

static ag_client_entry *entry_at(ag_link *link)
{
    return AG_CONTAINER(link, ag_client_entry, link);
}

ag_client_entry *ag_client_list_visit_next(ag_client_list *list, ag_client_entry *previous)
{
    ag_mutex_lock(&list->lock);
    /* An entry stays linked while it is visited. */
    ag_link *link = previous ? previous->link.next : list->entries.next;
    while (link != &list->entries && entry_at(link)->leaving)
        link = link->next;
    ag_client_entry *next = link == &list->entries ? NULL : entry_at(link);
    list->visited = next;
    if (previous && previous->leaving)
        ag_cond_broadcast(&list->visit_ended);
    ag_mutex_unlock(&list->lock);
    return next;
}
