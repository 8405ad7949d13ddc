#include "sync/mpsc.h"

#include "platform/sanitizer.h"

void ag_mpsc_push(ag_mpsc *queue, ag_mpsc_node *node)
{
    /* [queue] Release; pairs with ag_mpsc_take_all().
     * Without it the owner could publish a copy whose pixels are not written yet. */
    ck_pr_fence_release();
    AG_TSAN_RELEASE(queue);
    AG_TSAN_IGNORE_WRITES(); /* ck sets node->next after the release above */
    ck_stack_push_upmc(queue, node);
    AG_TSAN_WATCH_WRITES();
}

bool ag_mpsc_is_empty(const ag_mpsc *queue)
{
    return !ck_pr_load_ptr(&queue->head);
}

ag_mpsc_node *ag_mpsc_take_all(ag_mpsc *queue)
{
    if (ag_mpsc_is_empty(queue))
        return NULL;
    ag_mpsc_node *newest = ck_stack_batch_pop_upmc(queue);
    /* [queue] Acquire; pairs with ag_mpsc_push(). */
    ck_pr_fence_acquire();
    AG_TSAN_ACQUIRE(queue);
    return ag_mpsc_reverse(newest);
}
