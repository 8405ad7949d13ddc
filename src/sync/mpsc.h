/* An intrusive queue from many threads to one.
 *
 * It is a stack that the consumer takes whole and reverses. No producer ever waits for another,
 * as those of a ck_ring do behind one that was preempted. */
#ifndef AG_SYNC_MPSC_H
#define AG_SYNC_MPSC_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is empty. */
#ifdef AG_LIBURCU
#include <ck_stack.h>
typedef ck_stack_t ag_mpsc;
typedef ck_stack_entry_t ag_mpsc_node;
#else
typedef struct ag_mpsc_node {
    struct ag_mpsc_node *next;
} ag_mpsc_node;
typedef struct ag_mpsc {
    _Atomic(ag_mpsc_node *) head;
} ag_mpsc;
#endif

void ag_mpsc_push(ag_mpsc *queue, ag_mpsc_node *node);
bool ag_mpsc_is_empty(const ag_mpsc *queue);
/* Everything pushed so far, oldest first, linked by `next`. */
ag_mpsc_node *ag_mpsc_take_all(ag_mpsc *queue);

static inline ag_mpsc_node *ag_mpsc_reverse(ag_mpsc_node *newest)
{
    ag_mpsc_node *oldest = NULL;
    while (newest) {
        ag_mpsc_node *node = newest;
        newest = node->next;
        node->next = oldest;
        oldest = node;
    }
    return oldest;
}

#endif
