/* The gate hears of a ticket's batches all together: that they are ordered once the last one is,
 * and that they are over once the last one is. */
#include "jobs/jobs.h"

#include "base/assert.h"

static size_t job_bytes(size_t move_count)
{
    return sizeof(ag_job) + move_count * sizeof(uint32_t);
}

void ag_jobs_init(ag_jobs *jobs, ag_space *space)
{
    *jobs = (ag_jobs){.space = space, .staged.space = space};
    ag_list_init(&jobs->pending);
    ag_list_init(&jobs->ended);
    ag_list_init(&jobs->held);
}

void ag_jobs_free(ag_jobs *jobs, ag_job *job)
{
    jobs->move_jobs -= job->kind == AG_BATCH_MOVES;
    jobs->moves -= job->move_count;
    ag_list_unlink(&job->link);
    ag_free(jobs->space->heap, job, job_bytes(job->move_count));
}

void ag_jobs_release(ag_jobs *jobs)
{
    ag_list_append_all(&jobs->ended, &jobs->pending);
    AG_EACH_LINK(link, &jobs->ended)
        ag_jobs_free(jobs, ag_job_of(link));
    ag_outbox_free_all(jobs->space->outbox, &jobs->held);
    ag_staging_release(&jobs->staged);
}

static ag_job *make_job(ag_jobs *jobs, ag_batch_kind kind)
{
    size_t move_count = kind == AG_BATCH_MOVES ? jobs->staged.count : 0;
    ag_job *job = ag_alloc(jobs->space->heap, job_bytes(move_count));
    if (!job)
        return NULL;
    *job = (ag_job){.kind = kind, .pending = true, .due = UINT64_MAX, .move_count = move_count};
    for (size_t at = 0; at < move_count; at++)
        job->moved_slots[at] = AG_SPRITE_SLOT(jobs->staged.entries[at].sprite);
    jobs->move_jobs += kind == AG_BATCH_MOVES;
    jobs->moves += move_count;
    ag_list_insert_before(&jobs->pending, &job->link);
    return job;
}

ag_status ag_jobs_begin(ag_jobs *jobs, ag_batch_kind kind, ag_job **job)
{
    ag_staging *staged = &jobs->staged;
    bool is_late = staged->is_late;
    ag_link batches;
    ag_list_init(&batches);
    ag_job *made = make_job(jobs, kind);
    ag_status status = made ? ag_staging_make_batches(staged, kind, &batches) : AG_OUT_OF_MEMORY;
    if (status == AG_OK)
        status = ag_gate_begin(jobs->space->gate, staged->entries, staged->count, &made->ticket);
    ag_staging_clear(staged);
    if (status != AG_OK) {
        ag_outbox_free_all(jobs->space->outbox, &batches);
        if (made)
            ag_jobs_free(jobs, made);
        return status;
    }
    AG_EACH_LINK(link, &batches) {
        ag_batch_in_queue(link)->job = made;
        made->unvouched = ++made->unfinished;
    }
    if (is_late)
        ag_list_append_all(&jobs->held, &batches);
    else
        ag_outbox_send_all(jobs->space->outbox, &batches);
    *job = made;
    return AG_OK;
}

ag_status ag_jobs_publish(ag_jobs *jobs)
{
    ag_staging *staged = &jobs->staged;
    ag_status status =
        staged->count ? ag_gate_adopt(jobs->space->gate, staged->entries, staged->count) : AG_OK;
    ag_staging_clear(staged);
    return status;
}

static void send_next_hop(ag_jobs *jobs, ag_op_batch *batch)
{
    batch->next_hop->job = batch->job;
    batch->next_hop->vouched = batch->vouched;
    ag_outbox_send(jobs->space->outbox, batch->next_hop);
    batch->next_hop = NULL;
}

static void hear_failure(ag_jobs *jobs, const ag_op_batch *batch, ag_report report)
{
    ag_space *space = jobs->space;
    /* No sprite depends on a successor until it has taken over. */
    if (batch->repeats && (!space->growing || batch->ops->page.id != space->growing->page.id)) {
        ag_space_hear(space, batch, report);
        return;
    }
    batch->job->failed = true;
    if (batch->job->pending)
        ag_gate_abort(space->gate, batch->job->ticket);
}

void ag_jobs_hear(ag_jobs *jobs, ag_op_batch *batch, ag_report report)
{
    ag_job *job = batch->job;
    if (report == AG_REPORT_FINISHED && batch->next_hop && job->pending) {
        send_next_hop(jobs, batch);
        return;
    }
    if (report == AG_REPORT_FAILED || report == AG_REPORT_CANCELLED)
        hear_failure(jobs, batch, report);
    bool all_vouched = !batch->vouched && --job->unvouched == 0;
    batch->vouched = true;
    job->unfinished -= report != AG_REPORT_ORDERED;
    if (!job->unfinished)
        ag_gate_report_batch(jobs->space->gate, job->ticket, NULL, 0, AG_REPORT_FINISHED);
    else if (all_vouched && job->kind == AG_BATCH_UPLOADS && !job->awaits_copies)
        ag_gate_report_batch(jobs->space->gate, job->ticket, NULL, 0, AG_REPORT_ORDERED);
}

ag_status ag_jobs_try_commit(ag_jobs *jobs, ag_job *job)
{
    AG_ASSERT(job->pending);
    ag_gate *gate = jobs->space->gate;
    ag_status status = AG_COPY_FAILED;
    if (ag_device_is_lost(jobs->space->outbox)) {
        ag_gate_abort(gate, job->ticket);
        status = AG_DEVICE_LOST;
    } else if (!job->failed) {
        status = ag_gate_try_commit(gate, job->ticket);
    }
    if (status != AG_INCOMPLETE) {
        job->pending = false;
        ag_list_move_to_end(&jobs->ended, &job->link);
    }
    return status;
}

bool ag_jobs_any_due(const ag_link *list, ag_serial serial)
{
    AG_EACH_LINK(link, list)
        if (ag_job_of(link)->due <= serial)
            return true;
    return false;
}

const char *ag_jobs_validate(const ag_jobs *jobs)
{
    size_t move_jobs = 0, moves = 0;
    const ag_link *lists[] = {&jobs->ended, &jobs->pending};
    for (size_t pending = 0; pending < 2; pending++) {
        AG_EACH_LINK(link, lists[pending]) {
            const ag_job *job = ag_job_of(link);
            AG_VERIFY(job->pending == pending && !(job->pending && job->failed));
            AG_VERIFY(job->unfinished && job->unvouched <= job->unfinished);
            AG_VERIFY((job->kind == AG_BATCH_UPLOADS) == (job->requests != NULL));
            move_jobs += job->kind == AG_BATCH_MOVES;
            moves += job->move_count;
        }
    }
    /* A change of a page's size waits only for batches that were sent. */
    AG_VERIFY(!jobs->space->successor || !ag_jobs_hold_batches(jobs));
    AG_VERIFY(move_jobs == jobs->move_jobs && moves == jobs->moves && !jobs->staged.count);
    return NULL;
}
