/* Batches on their way to the back end, and its reports on their way to the owner.
 *
 *     made -> sent: in the queue -> taken -> ordered -> finished or failed -> freed
 *                       '---------- cancelled ---'
 *
 * The outbox wakes nobody: it says what has happened, and its callers do. */
#ifndef AG_OUTBOX_OUTBOX_H
#define AG_OUTBOX_OUTBOX_H

#include "outbox/taken.h"
#include "platform/thread.h"
#include "sync/event_count.h"

#include <stdalign.h>

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
typedef struct ag_outbox {
    ag_mutex lock;      /* for the next four; never held over a callback */
    ag_backend backend; /* the owner may read it without */
    ag_link queue;
    ag_taken taken;
    bool paused;

    atomic_bool device_lost, concurrent, imports;
    _Atomic(ag_copy_mode) copy_mode;
    atomic_size_t unreported; /* batches that are taken */
    atomic_uint drainers;     /* threads inside the back end's drain */
    ag_mpsc notices;
    ag_event_count progress; /* signalled for each notice, and when a drain returns */
    _Atomic(uint64_t) notice_count;

    /* The owner's. */
    alignas(AG_CACHE_LINE) ag_heap *heap;
    ag_link unfinished;  /* sent, and not yet freed; oldest first */
    ag_mpsc_node *heard; /* notices that have been taken from the queue */
    size_t batch_count;  /* made, and not yet freed */
    size_t unannounced;  /* sent, and nobody has been woken for them */
    uint64_t last_sequence, frame, last_lag;
} ag_outbox;

void ag_outbox_init(ag_outbox *outbox, ag_heap *heap, const ag_backend *backend);
/* Frees the batches that were sent. None is taken. */
void ag_outbox_release(ag_outbox *outbox);
const char *ag_outbox_validate(ag_outbox *outbox);

/* ---- For the owner ---- */

/* Empty, with room for so many ops. NULL on failure. */
ag_op_batch *ag_outbox_make(ag_outbox *outbox, ag_batch_kind kind, size_t ops);
/* With its later hops. NULL is ignored. */
void ag_outbox_free(ag_outbox *outbox, ag_op_batch *batch);
/* Each takes a list by `in_queue`, and leaves it empty. */
void ag_outbox_free_all(ag_outbox *outbox, ag_link *batches);
void ag_outbox_send_all(ag_outbox *outbox, ag_link *batches);
void ag_outbox_send(ag_outbox *outbox, ag_op_batch *batch);

/* The next report, or NULL. A batch has at most one that is AG_REPORT_ORDERED, and then one that
 * is not, after which the caller frees it. */
const ag_notice *ag_outbox_next_report(ag_outbox *outbox);
/* Has all that is in the queue reported as cancelled. */
void ag_outbox_recall(ag_outbox *outbox);
/* Whether every batch that was sent up to that sequence number is over. */
bool ag_outbox_has_finished(const ag_outbox *outbox, uint64_t sequence);
/* How many frames the back end has lately taken to finish a batch. */
uint64_t ag_outbox_lag(const ag_outbox *outbox);
bool ag_outbox_is_idle(ag_outbox *outbox);

/* ---- For any thread ---- */

/* Passes over the batches of the kinds in the mask `skipped`. */
bool ag_outbox_take(ag_outbox *outbox, uint32_t skipped, ag_batch *batch);

typedef enum ag_report_effect {
    AG_REPORT_WAS_STALE,
    AG_REPORT_WAS_REPEATED,
    AG_REPORT_QUEUED_AGAIN,
    AG_REPORT_FREES_MEMORY, /* nothing that can be seen depends on it */
    AG_REPORT_IS_AWAITED,
} ag_report_effect;

/* Takes no lock, unless it cancels. */
ag_report_effect ag_outbox_report(ag_outbox *outbox, uint64_t id, ag_report report, uint64_t time);

/* Calls the back end's drain, unless the outbox is paused. Only a flush drains every back end. */
void ag_outbox_drain(ag_outbox *outbox, bool only_concurrent);
/* Waits while drains are under way. True once there has been a notice since `count` was read. */
bool ag_outbox_await_notice(ag_outbox *outbox, uint64_t count);
/* Stops handing out batches and waits for drains under way. False if a batch is unreported. */
bool ag_outbox_pause(ag_outbox *outbox);
/* Returns whether there are batches to take. */
bool ag_outbox_resume(ag_outbox *outbox);
/* While it is paused. NULL leaves the atlas without a back end, and so with its device lost. */
void ag_outbox_change_backend(ag_outbox *outbox, const ag_backend *backend);

static inline bool ag_device_is_lost(const ag_outbox *outbox)
{
    return outbox->device_lost;
}

static inline bool ag_batch_has_room(const ag_outbox *outbox, size_t sprites, size_t bytes,
                                     size_t more_bytes)
{
    return !sprites ||
           (sprites < AG_BATCH_SPRITES && bytes + more_bytes <= outbox->backend.batch_bytes);
}

#endif
