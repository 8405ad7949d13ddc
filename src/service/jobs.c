/* The life of a job: launched, reported on, committed or failed, and freed after its last batch. */
#include "service/service.h"

static size_t job_bytes(size_t move_count)
{
    return sizeof(ag_job) + move_count * sizeof(uint32_t);
}

ag_job *ag_job_make(ag_atlas *atlas, ag_job_kind kind, size_t move_count)
{
    ag_job *job = ag_alloc(&atlas->heap, job_bytes(move_count));
    if (!job)
        return NULL;
    *job = (ag_job){.kind = kind, .due = UINT64_MAX, .move_count = move_count};
    ag_list_init(&job->link);
    ag_list_init(&job->requests);
    return job;
}

void ag_job_free(ag_atlas *atlas, ag_job *job)
{
    if (!job)
        return;
    ag_list_unlink(&job->link);
    ag_free(&atlas->heap, job, job_bytes(job->move_count));
}

ag_status ag_job_launch(ag_atlas *atlas, ag_job *job)
{
    const ag_draft *draft = &atlas->owner.draft;
    ag_link works;
    ag_list_init(&works);
    ag_status status = ag_draft_make_batches(atlas, job, &works)
                           ? ag_gate_begin(atlas->gate, draft->entries, draft->count, &job->ticket)
                           : AG_OUT_OF_MEMORY;
    if (status != AG_OK) {
        ag_works_free(&atlas->heap, &works);
        return status;
    }
    job->pending = true;
    ag_list_insert_before(&atlas->owner.jobs, &job->link);
    ag_outbox_send(atlas, &works);
    return AG_OK;
}

static ag_status try_commit(ag_atlas *atlas, const ag_job *job)
{
    if (!ag_device_is_lost(atlas))
        return ag_gate_try_commit(atlas->gate, job->ticket);
    ag_gate_abort(atlas->gate, job->ticket);
    return AG_DEVICE_LOST;
}

void ag_job_advance(ag_atlas *atlas, ag_job *job, uint64_t since)
{
    const ag_snapshot *before = ag_mapping_newest(atlas->mapping);
    ag_status status = job->pending ? try_commit(atlas, job) : AG_INCOMPLETE;
    if (status != AG_INCOMPLETE) {
        uint64_t commit_ns = since ? ag_now() - since : 0;
        job->pending = false;
        if (job->kind == AG_JOB_UPLOADS)
            ag_end_uploads(atlas, job, status, before, commit_ns);
        else
            ag_end_moves(atlas, job, status, commit_ns);
    }
    if (job->pending || job->batches_out)
        return;
    ag_finish_uploads(atlas, job);
    ag_job_free(atlas, job);
}

void ag_settle_work(ag_atlas *atlas, ag_work *work, ag_report report, uint64_t time)
{
    bool is_final = report != AG_REPORT_ORDERED;
    const ag_op *op = &work->ops[0];
    if (report == AG_REPORT_FAILED)
        ag_log(&atlas->logger, AG_LOG_WARNING, "the back end failed to %s",
               op->kind == AG_OP_CREATE_PAGE ? "create a page" : "run a batch");
    if (work->job) {
        ag_gate_report_batch(atlas->gate, work->job->ticket, work->sprites, work->subject_count,
                             report);
        work->job->batches_out -= is_final;
        ag_job_advance(atlas, work->job, time);
    } else if (op->kind == AG_OP_UPLOAD && is_final) {
        ag_finish_poison(atlas, work);
    } else if (op->kind == AG_OP_CREATE_PAGE && report == AG_REPORT_FAILED) {
        ag_note_broken_page(atlas, op->page);
    }
    if (is_final)
        ag_work_free(&atlas->heap, work);
}

void ag_take_reports(ag_atlas *atlas)
{
    for (ag_mpsc_node *node = ag_mpsc_take_all(&atlas->outbox.notices), *next; node; node = next) {
        next = node->next;
        const ag_notice *notice = AG_CONTAINER(node, ag_notice, node);
        ag_settle_work(atlas, notice->work, notice->report, notice->time);
    }
}

bool ag_uploads_are_out(const ag_atlas *atlas, ag_serial serial, bool only_pending)
{
    AG_EACH_LINK(link, &atlas->owner.jobs) {
        const ag_job *job = AG_CONTAINER(link, ag_job, link);
        if ((job->pending || !only_pending) && job->due <= serial)
            return true;
    }
    return false;
}
