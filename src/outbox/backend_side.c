/* The side of the outbox that faces the back end: draining, taking and reporting. */
#include "outbox/outbox.h"

#include "platform/clock.h"

static ag_op_batch *pop_next(ag_outbox *outbox, uint32_t skipped)
{
    AG_EACH_LINK(link, &outbox->queue) {
        if (!(ag_batch_in_queue(link)->kind & skipped)) {
            ag_list_unlink(link);
            return ag_batch_in_queue(link);
        }
    }
    return NULL;
}

bool ag_outbox_take(ag_outbox *outbox, uint32_t skipped, ag_batch *batch)
{
    ag_mutex_lock(&outbox->lock);
    ag_op_batch *next = outbox->paused || outbox->device_lost ? NULL : pop_next(outbox, skipped);
    if (next) {
        outbox->unreported++;
        *batch = (ag_batch){0, next->ops, next->op_count, next->upload_bytes, 0};
        batch->id = ag_taken_add(&outbox->taken, next);
    }
    ag_mutex_unlock(&outbox->lock);
    return next != NULL;
}

static void put_back(ag_outbox *outbox, ag_op_batch *batch, bool was_ordered)
{
    ag_mutex_lock(&outbox->lock);
    batch->was_ordered = was_ordered;
    ag_link *position = outbox->queue.next;
    while (position != &outbox->queue && ag_batch_in_queue(position)->sequence < batch->sequence)
        position = position->next;
    ag_list_insert_before(position, &batch->in_queue);
    outbox->unreported--;
    ag_mutex_unlock(&outbox->lock);
}

/* An ordered upload has been published, and an ordered move still has to finish. */
static bool is_awaited(ag_batch_kind kind, ag_report report, bool was_ordered)
{
    if (report == AG_REPORT_FAILED)
        return true;
    if (kind == AG_BATCH_UPLOADS)
        return !was_ordered;
    return report == AG_REPORT_FINISHED && kind != AG_BATCH_PAGE;
}

ag_report_effect ag_outbox_report(ag_outbox *outbox, uint64_t id, ag_report report, uint64_t time)
{
    bool was_ordered;
    ag_op_batch *batch = ag_taken_report(&outbox->taken, id, report, &was_ordered);
    if (!batch)
        return AG_REPORT_WAS_STALE;
    if (report == AG_REPORT_ORDERED && was_ordered)
        return AG_REPORT_WAS_REPEATED;
    if (report == AG_REPORT_CANCELLED) {
        put_back(outbox, batch, was_ordered);
        return AG_REPORT_QUEUED_AGAIN;
    }
    if (report == AG_REPORT_FAILED && was_ordered)
        outbox->device_lost = true;
    bool awaited = is_awaited(batch->kind, report, was_ordered);
    ag_notice *notice = report == AG_REPORT_ORDERED ? &batch->order : &batch->outcome;
    *notice =
        (ag_notice){.batch = batch, .time = time, .report = report, .follows_order = was_ordered};
    /* From here on the owner may free the batch. */
    ag_mpsc_push(&outbox->notices, &notice->node);
    if (report != AG_REPORT_ORDERED)
        outbox->unreported--;
    outbox->notice_count++;
    ag_event_count_signal(&outbox->progress);
    return awaited ? AG_REPORT_IS_AWAITED : AG_REPORT_FREES_MEMORY;
}

void ag_outbox_drain(ag_outbox *outbox, bool only_concurrent)
{
    if (only_concurrent && !outbox->concurrent)
        return;
    ag_mutex_lock(&outbox->lock);
    bool allowed = !outbox->paused && (!only_concurrent || outbox->concurrent);
    void (*drain)(void *) = allowed ? outbox->backend.drain : NULL;
    void *user = outbox->backend.user;
    outbox->drainers += drain != NULL;
    ag_mutex_unlock(&outbox->lock);
    if (!drain)
        return;
    drain(user);
    outbox->drainers--;
    ag_event_count_signal(&outbox->progress);
}

bool ag_outbox_await_notice(ag_outbox *outbox, uint64_t count)
{
    for (;;) {
        uint32_t seen = ag_event_count_read(&outbox->progress);
        /* Read first: a drain that has ended has counted its notices. */
        bool draining = outbox->drainers;
        if (outbox->notice_count != count)
            return true;
        if (!draining)
            return false;
        ag_event_count_wait(&outbox->progress, seen, AG_NEVER);
    }
}

bool ag_outbox_pause(ag_outbox *outbox)
{
    ag_mutex_lock(&outbox->lock);
    outbox->paused = true;
    ag_mutex_unlock(&outbox->lock);
    for (;;) {
        uint32_t seen = ag_event_count_read(&outbox->progress);
        if (!outbox->drainers)
            return !outbox->unreported;
        ag_event_count_wait(&outbox->progress, seen, AG_NEVER);
    }
}

bool ag_outbox_resume(ag_outbox *outbox)
{
    ag_mutex_lock(&outbox->lock);
    outbox->paused = false;
    bool waiting = !ag_list_is_empty(&outbox->queue);
    ag_mutex_unlock(&outbox->lock);
    return waiting;
}
