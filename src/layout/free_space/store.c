#include "layout/free_space/store.h"

void ag_store_init(ag_store *store, ag_heap *heap)
{
    store->work.heap = heap;
    store->lag_credit = AG_CREDIT_OF_TICK;
    ag_list_init(&store->lagging_pages);
}

void ag_store_release(ag_store *store)
{
    ag_hole_work_release(&store->work);
    ag_chunks_release(&store->entries, store->work.heap, sizeof(ag_slab_entry));
}

bool ag_store_reserve_number(ag_store *store, uint32_t number)
{
    return ag_chunks_reserve(&store->entries, store->work.heap, number + 1, sizeof(ag_slab_entry));
}

uint32_t ag_store_take_number(ag_store *store)
{
    uint32_t number = store->first_unused;
    if (!number)
        return ag_store_reserve_number(store, store->last_number + 1) ? ++store->last_number : 0;
    store->first_unused = ag_store_entry(store, number)->next_unused;
    return number;
}

void ag_store_return_number(ag_store *store, uint32_t number)
{
    ag_slab_entry *entry = ag_store_entry(store, number);
    entry->slab = NULL;
    entry->next_unused = store->first_unused;
    store->first_unused = number;
}

uint32_t ag_store_take_changed(ag_store *store)
{
    uint32_t number = store->first_changed;
    if (!number)
        return 0;
    ag_slab_entry *entry = ag_store_entry(store, number);
    store->first_changed = entry->next_changed == number ? 0 : entry->next_changed;
    entry->next_changed = 0;
    return number;
}
