/* Batches on their way to the back end, and its reports on their way to the owner. */
#ifndef AG_SERVICE_OUTBOX_H
#define AG_SERVICE_OUTBOX_H

#include "atlasgate/backend.h"
#include "base/heap.h"
#include "base/list.h"
#include "platform/thread.h"
#include "sync/bell.h"
#include "sync/mpsc.h"

/* A report travels in its batch, so that reporting cannot fail. */
typedef struct ag_notice {
    ag_mpsc_node node;
    struct ag_work *work;
    ag_report report;
    uint64_t time;
} ag_notice;

/* A batch. */
typedef struct ag_work {
    ag_link link;
    uint64_t id, sequence;
    ag_notice order, outcome; /* `order.work` is set once it has been ordered */
    struct ag_job *job;       /* NULL for a page op, or for poison */
    bool compacts;            /* its moves are of no use to a flush */
    size_t size, upload_bytes;
    uint32_t op_count, subject_count;
    union {
        ag_sprite *sprites; /* a job's */
        uint32_t *blocks;   /* poisoned */
    };
    ag_op ops[];
} ag_work;

typedef struct ag_outbox {
    ag_mutex lock;      /* for all up to `drainers`; never held over a callback */
    ag_backend backend; /* the owner may read it without */
    ag_link queued, taken;
    uint64_t last_id, last_sequence;
    bool paused;
    atomic_bool device_lost; /* may be read without */
    atomic_uint drainers;    /* threads inside the back end's drain */
    atomic_uint reporters;   /* threads that are leaving ag_atlas_report() */
    ag_mpsc notices;
    _Atomic(uint64_t) notice_count;
    ag_bell progress; /* rung for each notice, and when a drain returns */
} ag_outbox;

void ag_outbox_init(ag_outbox *outbox, const ag_backend *backend);
/* Frees the batches that are queued or reported. None is taken. */
void ag_outbox_release(ag_outbox *outbox, ag_heap *heap);

/* Empty, with room for so many ops and subjects. NULL on failure; freeing ignores NULL. */
ag_work *ag_work_make(ag_heap *heap, size_t ops, size_t subjects);
void ag_work_free(ag_heap *heap, ag_work *work);
void ag_works_free(ag_heap *heap, ag_link *works);

/* Queues a list of batches, and leaves it empty. */
void ag_outbox_send(ag_atlas *atlas, ag_link *works);
void ag_outbox_send_one(ag_atlas *atlas, ag_work *work);
/* Takes back all that is queued. */
void ag_outbox_recall(ag_outbox *outbox, ag_link *works);
bool ag_outbox_is_idle(ag_outbox *outbox);

/* Calls the back end's drain, unless the outbox is paused. Only a flush drains every back end. */
void ag_outbox_drain(ag_outbox *outbox, bool only_concurrent);
/* The same, but leaves compaction's batches to the atlas's own threads if they can run them. */
void ag_outbox_drain_for_flush(ag_atlas *atlas);
/* Waits while drains are under way. True once there has been a notice since `count` was read. */
bool ag_outbox_await_notice(ag_outbox *outbox, uint64_t count);
/* Stops handing out batches and waits for drains under way. False if a batch is unreported. */
bool ag_outbox_pause(ag_outbox *outbox);
void ag_outbox_resume(ag_atlas *atlas);

static inline bool ag_outbox_is_concurrent(const ag_outbox *outbox)
{
    return outbox->backend.flags & AG_BACKEND_CONCURRENT;
}

#endif
