#include "pump/owners.h"

#include "base/assert.h"
#include "pump/steps.h"

void ag_count_add(ag_shared *shared, ag_sprite sprite)
{
    ag_key_owners *owners = ag_keys_owners(&shared->keys, sprite);
    if (owners)
        owners->count++;
}

void ag_count_remove(ag_shared *shared, ag_item *item)
{
    ag_key_owners *owners = ag_keys_owners(&shared->keys, item->sprite);
    if (!owners || owners->count == 1)
        return;
    AG_ASSERT(owners->leaving < owners->count);
    bool others_stay = owners->count - owners->leaving > 1;
    if (others_stay && ag_item_surely_removes(item)) {
        owners->count--;
        item->kind = AG_ITEM_NOTHING;
        return;
    }
    owners->leaving++;
    item->kind = AG_ITEM_DISOWN;
    item->request->disowns = true;
    if (!others_stay) {
        item->request->leaves_no_owner = true;
        ag_uses_set_flag(&shared->uses, item->sprite, AG_USE_LEAVING, true);
    }
}

/* Returns whether the item is now a remove. */
static bool remove_if_last(ag_shared *shared, ag_item *item)
{
    ag_mutex_lock(&shared->ledger.lock);
    ag_key_owners *owners = ag_keys_owners(&shared->keys, item->sprite);
    bool is_last = owners && owners->count == 1;
    if (is_last) {
        owners->leaving = 0;
        item->kind = AG_ITEM_REMOVE;
        if (ag_item_surely_removes(item))
            ag_keys_forget(&shared->keys, item->sprite);
    }
    ag_mutex_unlock(&shared->ledger.lock);
    return is_last;
}

void ag_find_last_owners(ag_pump *pump, ag_request *request)
{
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_DISOWN && remove_if_last(pump->shared, item))
            ag_record_remove(pump, item->sprite);
}

void ag_settle_owners(ag_pump *pump, ag_request *request, ag_status status)
{
    ag_shared *shared = pump->shared;
    ag_mutex_lock(&shared->ledger.lock);
    AG_EACH_ITEM(item, request) {
        ag_key_owners *owners =
            item->kind == AG_ITEM_DISOWN ? ag_keys_owners(&shared->keys, item->sprite) : NULL;
        if (!owners)
            continue;
        if (status == AG_OK)
            owners->count--;
        else if (owners->leaving == owners->count)
            ag_uses_set_flag(&shared->uses, item->sprite, AG_USE_LEAVING, false);
        owners->leaving--;
    }
    ag_mutex_unlock(&shared->ledger.lock);
}
