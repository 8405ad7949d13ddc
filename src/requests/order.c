#include "requests/order.h"

#include "base/assert.h"
#include "base/geometry.h"

void ag_order_init(ag_order *order, ag_heap *heap)
{
    *order = (ag_order){
        .heap = heap, .buckets = order->first_buckets, .bucket_count = AG_LEAST_ORDER_BUCKETS};
}

void ag_order_release(ag_order *order)
{
    if (order->buckets != order->first_buckets)
        ag_free(order->heap, order->buckets, order->bucket_count * sizeof(ag_item *));
}

/* Where the sprite's last item is linked, or would be. */
static ag_item **link_to(const ag_order *order, ag_sprite sprite)
{
    ag_item **link = &order->buckets[ag_sprite_hash(sprite) & (order->bucket_count - 1)];
    while (*link && (*link)->sprite.bits != sprite.bits)
        link = &(*link)->next_in_bucket;
    return link;
}

/* The work follows the changes that are unfinished, and a caller has paid for each of those. */
static void rehash(ag_order *order, ag_item **buckets, size_t count)
{
    for (size_t bucket = 0; bucket < order->bucket_count; bucket++) {
        for (ag_item *item; (item = order->buckets[bucket]);) {
            order->buckets[bucket] = item->next_in_bucket;
            ag_item **head = &buckets[ag_sprite_hash(item->sprite) & (count - 1)];
            item->next_in_bucket = *head;
            *head = item;
        }
    }
    ag_order_release(order);
    order->buckets = buckets;
    order->bucket_count = count;
}

void ag_order_trim(ag_order *order)
{
    if (order->buckets != order->first_buckets && order->most_chains < AG_LEAST_ORDER_BUCKETS / 2)
        rehash(order, order->first_buckets, AG_LEAST_ORDER_BUCKETS);
    order->most_chains = order->chain_count;
}

ag_item *ag_order_last(const ag_order *order, ag_sprite sprite)
{
    return *link_to(order, sprite);
}

void ag_order_append(ag_order *order, ag_item *item)
{
    ag_item **link = link_to(order, item->sprite), *last = *link;
    *link = item;
    item->earlier = last;
    item->next_in_bucket = last ? last->next_in_bucket : NULL;
    if (last) {
        last->later = item;
        return;
    }
    order->chain_count++;
    order->most_chains = AG_MAX(order->most_chains, order->chain_count);
    if (order->chain_count % order->bucket_count)
        return;
    ag_item **larger = ag_alloc_zeroed(order->heap, 4 * order->bucket_count * sizeof *larger);
    if (larger)
        rehash(order, larger, 4 * order->bucket_count);
}

ag_item *ag_order_remove(ag_order *order, ag_item *item)
{
    ag_item *earlier = item->earlier, *later = item->later;
    item->earlier = item->later = NULL;
    if (earlier)
        earlier->later = later;
    if (later) {
        later->earlier = earlier;
        return earlier ? NULL : later;
    }
    ag_item **link = link_to(order, item->sprite);
    if (*link != item)
        return NULL;
    if (earlier)
        earlier->next_in_bucket = item->next_in_bucket;
    *link = AG_OR(earlier, item->next_in_bucket);
    order->chain_count -= !earlier;
    return NULL;
}

const char *ag_order_validate(const ag_order *order)
{
    size_t chains = 0;
    for (size_t bucket = 0; bucket < order->bucket_count; bucket++) {
        for (const ag_item *last = order->buckets[bucket]; last; last = last->next_in_bucket) {
            AG_VERIFY(!last->later && ag_order_last(order, last->sprite) == last);
            for (const ag_item *item = last; item->earlier; item = item->earlier)
                AG_VERIFY(item->earlier->later == item &&
                          item->earlier->sprite.bits == item->sprite.bits &&
                          item->earlier->request->serial < item->request->serial);
            chains++;
        }
    }
    AG_VERIFY(chains == order->chain_count);
    return NULL;
}
