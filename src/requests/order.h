/* Keeps each sprite's changes in order. Those without an outcome form a chain, and a hash table by
 * sprite has the last of each chain. Nothing here can fail: without memory the table stays as it
 * is, and gets slower. */
#ifndef AG_REQUESTS_ORDER_H
#define AG_REQUESTS_ORDER_H

#include "requests/request.h"

enum { AG_LEAST_ORDER_BUCKETS = 256 };

typedef struct ag_order {
    ag_heap *heap;
    ag_item **buckets;
    size_t bucket_count, chain_count;
    size_t most_chains; /* since the last trim */
    ag_item *first_buckets[AG_LEAST_ORDER_BUCKETS];
} ag_order;

void ag_order_init(ag_order *order, ag_heap *heap);
void ag_order_release(ag_order *order);
/* Gives back a table that has been far too large since the last call. */
void ag_order_trim(ag_order *order);
const char *ag_order_validate(const ag_order *order);

/* The sprite's latest change that has no outcome, or NULL. */
ag_item *ag_order_last(const ag_order *order, ag_sprite sprite);
void ag_order_append(ag_order *order, ag_item *item);
/* Returns the item that has thereby become the first of its chain, or NULL. It does nothing to an
 * item that is in no chain. */
ag_item *ag_order_remove(ag_order *order, ag_item *item);

#endif
