/* An intrusive queue from many threads to one.
 *
 * It is a ck_stack that the consumer takes whole and reverses. No producer ever waits for another,
 * as those of a ck_ring do behind one that was preempted. */
#ifndef AG_SYNC_MPSC_H
#define AG_SYNC_MPSC_H

#include <ck_stack.h>
#include <stdbool.h>

typedef ck_stack_t ag_mpsc; /* all zeros is empty */
typedef ck_stack_entry_t ag_mpsc_node;

void ag_mpsc_push(ag_mpsc *queue, ag_mpsc_node *node);
bool ag_mpsc_is_empty(const ag_mpsc *queue);
/* Everything pushed so far, oldest first, linked by `next`. */
ag_mpsc_node *ag_mpsc_take_all(ag_mpsc *queue);

#endif
