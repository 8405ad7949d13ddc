/* The batches that the back end has taken, by id, in a form that a report can use without a lock.
 *
 * A batch has the cell `id % capacity` of a table, and ids whose cell is in use are skipped. A
 * report changes the cell's word by compare-and-swap, so exactly one report of each sort counts,
 * and a stale id matches nothing. A table that is too small is kept, since its batches stay in it,
 * and one of twice the size takes the later ones. */
#ifndef AG_OUTBOX_TAKEN_H
#define AG_OUTBOX_TAKEN_H

#include "base/heap.h"
#include "outbox/batch.h"

/* All zeros, and a tag, to start with. */
typedef struct ag_taken {
    _Atomic(struct ag_taken_table *) newest;
    uint64_t tag_bits; /* the atlas's, so that another atlas refuses the ids */
    uint64_t last_number;
} ag_taken;

/* Makes sure that `count` batches can be taken at once. One thread at a time. */
bool ag_taken_reserve(ag_taken *taken, ag_heap *heap, size_t count);
void ag_taken_release(ag_taken *taken, ag_heap *heap);

/* Returns the batch's new id. One thread at a time. */
uint64_t ag_taken_add(ag_taken *taken, ag_op_batch *batch);
/* Marks the batch as ordered or, for any other report, takes it out. NULL if the id is stale.
 * `*was_ordered` is its mark before. Any thread. */
ag_op_batch *ag_taken_report(ag_taken *taken, uint64_t id, ag_report report, bool *was_ordered);

#endif
