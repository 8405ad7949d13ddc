#include "sync/mpsc.h"

#include <stddef.h>

void ag_mpsc_push(ag_mpsc *queue, ag_mpsc_node *node)
{
    node->next = atomic_load_explicit(&queue->head, memory_order_relaxed);
    /* [queue] At least release; pairs with ag_mpsc_take_all().
     * Without it the owner could publish a copy whose pixels are not written yet. */
    while (!atomic_compare_exchange_weak(&queue->head, &node->next, node)) {
    }
}

bool ag_mpsc_is_empty(const ag_mpsc *queue)
{
    return !atomic_load(&queue->head);
}

ag_mpsc_node *ag_mpsc_take_all(ag_mpsc *queue)
{
    /* [queue] At least acquire; pairs with ag_mpsc_push(). */
    return ag_mpsc_is_empty(queue) ? NULL : ag_mpsc_reverse(atomic_exchange(&queue->head, NULL));
}
