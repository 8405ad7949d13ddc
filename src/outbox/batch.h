/* A batch of ops, as the atlas keeps it from its making until its last report. */
#ifndef AG_OUTBOX_BATCH_H
#define AG_OUTBOX_BATCH_H

#include "atlasgate/backend.h"
#include "base/list.h"
#include "sync/mpsc.h"

enum { AG_BATCH_SPRITES = 256 };

/* Each is a bit, so that a set of them is a mask. */
typedef enum ag_batch_kind {
    AG_BATCH_PAGE = 1 << 0,
    AG_BATCH_UPLOADS = 1 << 1,
    AG_BATCH_MOVES = 1 << 2,
    AG_BATCH_POISON = 1 << 3,
    AG_BATCH_RESIZE = 1 << 4, /* copies a part of a growing page to the one that will replace it */
} ag_batch_kind;

/* A report travels to the owner inside its batch, so that reporting cannot fail. */
typedef struct ag_notice {
    ag_mpsc_node node;
    struct ag_op_batch *batch;
    uint64_t time;
    ag_report report;
    bool follows_order; /* the batch has a notice that it was ordered, too */
} ag_notice;

typedef struct ag_op_batch {
    /* Under the outbox's lock, once it has been sent. */
    ag_link in_queue;
    bool was_ordered; /* before it was cancelled */
    /* Each is written by the one thread whose report counts. */
    ag_notice order, outcome;

    /* The owner's. */
    ag_link among_unfinished;
    uint64_t sequence, frame; /* of its sending */
    bool order_heard, outcome_heard;
    ag_batch_kind kind;
    struct ag_job *job; /* of uploads or moves */
    bool vouched;       /* its job knows that it will run before any later draw */
    bool repeats;       /* another batch's uploads, on the page that is to replace theirs */
    struct ag_op_batch *next_hop; /* to be sent once this one has finished */
    size_t size, upload_bytes;
    uint32_t op_count;
    uint32_t *tags; /* one for each op, for the maker to use */
    ag_op ops[];
} ag_op_batch;

static inline ag_op_batch *ag_batch_in_queue(ag_link *link)
{
    return AG_CONTAINER(link, ag_op_batch, in_queue);
}

#endif
