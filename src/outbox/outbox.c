/* The owner's side of the outbox. */
#include "outbox/outbox.h"

#include "base/assert.h"
#include "base/geometry.h"

static ag_op_batch *unfinished_batch(const ag_link *link)
{
    return AG_CONTAINER(link, ag_op_batch, among_unfinished);
}

void ag_outbox_init(ag_outbox *outbox, ag_heap *heap, const ag_backend *backend)
{
    ag_mutex_init(&outbox->lock);
    outbox->heap = heap;
    ag_list_init(&outbox->queue);
    ag_list_init(&outbox->unfinished);
    ag_outbox_change_backend(outbox, backend);
}

void ag_outbox_release(ag_outbox *outbox)
{
    AG_EACH_LINK(link, &outbox->unfinished)
        ag_outbox_free(outbox, unfinished_batch(link));
    AG_ASSERT(!outbox->batch_count);
    ag_taken_release(&outbox->taken, outbox->heap);
    ag_mutex_release(&outbox->lock);
}

ag_op_batch *ag_outbox_make(ag_outbox *outbox, ag_batch_kind kind, size_t ops)
{
    size_t tags = kind == AG_BATCH_POISON ? ops : 0;
    size_t size = sizeof(ag_op_batch) + ops * sizeof(ag_op) + tags * sizeof(uint32_t);
    ag_op_batch *batch = ag_taken_reserve(&outbox->taken, outbox->heap, outbox->batch_count + 1)
                             ? ag_alloc(outbox->heap, size)
                             : NULL;
    if (!batch)
        return NULL;
    *batch = (ag_op_batch){.kind = kind, .size = size, .tags = (uint32_t *)&batch->ops[ops]};
    ag_list_init(&batch->among_unfinished);
    outbox->batch_count++;
    return batch;
}

void ag_outbox_free(ag_outbox *outbox, ag_op_batch *batch)
{
    for (ag_op_batch *next; batch; batch = next) {
        next = batch->next_hop;
        ag_list_unlink(&batch->among_unfinished);
        outbox->batch_count--;
        ag_free(outbox->heap, batch, batch->size);
    }
}

void ag_outbox_free_all(ag_outbox *outbox, ag_link *batches)
{
    for (ag_link *link; (link = ag_list_pop(batches));)
        ag_outbox_free(outbox, ag_batch_in_queue(link));
}

void ag_outbox_send_all(ag_outbox *outbox, ag_link *batches)
{
    AG_EACH_LINK(link, batches) {
        ag_op_batch *batch = ag_batch_in_queue(link);
        AG_ASSERT(batch->op_count && !batch->sequence);
        batch->sequence = ++outbox->last_sequence;
        batch->frame = outbox->frame;
        ag_list_insert_before(&outbox->unfinished, &batch->among_unfinished);
        outbox->unannounced++;
    }
    ag_mutex_lock(&outbox->lock);
    ag_list_append_all(&outbox->queue, batches);
    ag_mutex_unlock(&outbox->lock);
}

void ag_outbox_send(ag_outbox *outbox, ag_op_batch *batch)
{
    ag_link batches;
    ag_list_init(&batches);
    ag_list_insert_before(&batches, &batch->in_queue);
    ag_outbox_send_all(outbox, &batches);
}

/* Two threads that report one batch can push its notices in either order, and the batch must
 * outlive both. So an outcome that is early is kept until the other has come. */
const ag_notice *ag_outbox_next_report(ag_outbox *outbox)
{
    while (outbox->heard || (outbox->heard = ag_mpsc_take_all(&outbox->notices))) {
        const ag_notice *notice = AG_CONTAINER(outbox->heard, ag_notice, node);
        ag_op_batch *batch = notice->batch;
        outbox->heard = outbox->heard->next;
        *(notice == &batch->order ? &batch->order_heard : &batch->outcome_heard) = true;
        if (!batch->outcome_heard)
            return notice;
        if (batch->order_heard || !batch->outcome.follows_order) {
            /* What follows an ordered batch goes out with the next frame's flush. */
            outbox->last_lag = outbox->frame - batch->frame + batch->order_heard;
            return &batch->outcome;
        }
    }
    return NULL;
}

void ag_outbox_recall(ag_outbox *outbox)
{
    ag_link recalled;
    ag_list_init(&recalled);
    ag_mutex_lock(&outbox->lock);
    ag_list_append_all(&recalled, &outbox->queue);
    ag_mutex_unlock(&outbox->lock);
    AG_EACH_LINK(link, &recalled) {
        ag_op_batch *batch = ag_batch_in_queue(link);
        batch->outcome = (ag_notice){
            .batch = batch, .report = AG_REPORT_CANCELLED, .follows_order = batch->was_ordered};
        ag_mpsc_push(&outbox->notices, &batch->outcome.node);
    }
}

bool ag_outbox_has_finished(const ag_outbox *outbox, uint64_t sequence)
{
    return ag_list_is_empty(&outbox->unfinished) ||
           unfinished_batch(outbox->unfinished.next)->sequence > sequence;
}

uint64_t ag_outbox_lag(const ag_outbox *outbox)
{
    if (ag_list_is_empty(&outbox->unfinished))
        return outbox->last_lag;
    return AG_MAX(outbox->last_lag,
                  outbox->frame - unfinished_batch(outbox->unfinished.next)->frame);
}

bool ag_outbox_is_idle(ag_outbox *outbox)
{
    ag_mutex_lock(&outbox->lock);
    bool idle = ag_list_is_empty(&outbox->queue) && !outbox->unreported;
    ag_mutex_unlock(&outbox->lock);
    return idle;
}

void ag_outbox_change_backend(ag_outbox *outbox, const ag_backend *backend)
{
    ag_mutex_lock(&outbox->lock);
    outbox->backend = backend ? *backend : (ag_backend){0};
    outbox->concurrent = outbox->backend.flags & AG_BACKEND_CONCURRENT;
    outbox->imports = outbox->backend.flags & AG_BACKEND_IMPORTS;
    outbox->copy_mode = outbox->backend.copy_mode;
    outbox->device_lost = !backend;
    ag_mutex_unlock(&outbox->lock);
}

static const char *validate_queue(const ag_outbox *outbox)
{
    uint64_t sequence = 0;
    AG_EACH_LINK(link, &outbox->queue) {
        const ag_op_batch *batch = ag_batch_in_queue(link);
        AG_VERIFY(batch->sequence > sequence && !batch->outcome_heard);
        AG_VERIFY(!ag_list_is_empty(&batch->among_unfinished));
        sequence = batch->sequence;
    }
    return NULL;
}

const char *ag_outbox_validate(ag_outbox *outbox)
{
    uint64_t sequence = 0;
    size_t count = 0;
    AG_EACH_LINK(link, &outbox->unfinished) {
        const ag_op_batch *batch = unfinished_batch(link);
        AG_VERIFY(batch->sequence > sequence && batch->sequence <= outbox->last_sequence);
        AG_VERIFY(batch->op_count && (batch->kind != AG_BATCH_PAGE || batch->op_count == 1));
        sequence = batch->sequence;
        count++;
    }
    AG_VERIFY(count <= outbox->batch_count);
    ag_mutex_lock(&outbox->lock);
    const char *broken = validate_queue(outbox);
    ag_mutex_unlock(&outbox->lock);
    return broken;
}
