/* From placed requests, removals and plans to tickets, and from reports to commits. */
#include "pump/patching.h"
#include "pump/steps.h"

#include "platform/clock.h"
#include "platform/compiler.h"

void ag_settle_slot(ag_pump *pump, uint32_t slot)
{
    ag_sprite sprite;
    bool pinned =
        pump->has_pins && ag_uses_read_slot(&pump->shared->uses, slot, &sprite) & AG_USE_PINNED;
    ag_space_settle(&pump->space, slot, pinned);
}

void ag_unplace(ag_pump *pump, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        if (!item->width || !item->spot.block)
            continue;
        ag_space_unplace(&pump->space, &item->spot);
        item->spot.block = 0;
    }
}

static AG_ALWAYS_INLINE bool stage(ag_pump *pump, ag_request *request)
{
    ag_staging *staged = &pump->jobs.staged;
    if (!ag_staging_reserve(staged, request->count))
        return false;
    AG_EACH_ITEM(item, request) {
        if (ag_item_patches(item)) {
            if (!ag_stage_patch(pump, item))
                return false;
        } else if (ag_item_uploads(item)) {
            ag_stage_upload(staged, item->sprite, item->user_data, &item->upload,
                            item->width ? &item->spot : NULL);
        } else if (item->kind == AG_ITEM_REMOVE) {
            ag_stage_remove(staged, item->sprite);
        }
    }
    return true;
}

static void join_job(ag_pump *pump, ag_request *request, ag_job *job)
{
    /* One that is blocked follows the patch before it. */
    if (request->patches && request->state != AG_BLOCKED)
        ag_begin_patches(pump, request, job);
    ag_requests_set_state(&pump->requests, request, AG_UPLOADING);
    job->due = AG_MIN(job->due, request->due);
    /* The places that the ticket will vacate are not to be moved from meanwhile. */
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_UPDATE || item->kind == AG_ITEM_REMOVE)
            ag_settle_slot(pump, AG_SPRITE_SLOT(item->sprite));
}

void ag_begin_uploads(ag_pump *pump, ag_request *first)
{
    ag_status status = AG_OK;
    pump->jobs.staged.is_late = first->may_be_late;
    for (ag_request *request = first; request && status == AG_OK; request = request->next_in_job)
        status = stage(pump, request) ? AG_OK : AG_OUT_OF_MEMORY;
    /* A group whose every add has found its key needs no ticket. */
    ag_job *job = NULL;
    if (status == AG_OK && pump->jobs.staged.count)
        status = ag_jobs_begin(&pump->jobs, AG_BATCH_UPLOADS, &job);
    ag_staging_clear(&pump->jobs.staged);
    for (ag_request *request = first; request; request = request->next_in_job) {
        if (job) {
            join_job(pump, request, job);
        } else if (status == AG_OK) {
            ag_succeed(pump, request, NULL, 0);
        } else {
            ag_unplace(pump, request);
            ag_fail(pump, request, status);
        }
    }
    if (job) {
        job->requests = first;
        ag_advance_job(pump, job, 0);
    }
}

void ag_take_back_plan(ag_pump *pump, const ag_layout_plan *plan)
{
    for (size_t at = 0; at < plan->count; at++) {
        ag_layout_free(pump->space.layout, plan->moves[at].to.block);
        ag_settle_slot(pump, plan->moves[at].owner);
    }
}

ag_status ag_begin_moves(ag_pump *pump, const ag_layout_plan *plan)
{
    ag_staging *staged = &pump->jobs.staged;
    ag_status status = ag_staging_reserve(staged, plan->count) ? AG_OK : AG_OUT_OF_MEMORY;
    for (size_t at = 0; status == AG_OK && at < plan->count; at++)
        if (!ag_stage_move(staged, plan->moves[at].owner, &plan->moves[at].to))
            status = AG_WRONG_SOURCE;
    ag_job *job;
    if (status == AG_OK)
        status = ag_jobs_begin(&pump->jobs, AG_BATCH_MOVES, &job);
    if (status != AG_OK) {
        ag_staging_clear(staged);
        ag_take_back_plan(pump, plan);
        return status;
    }
    for (size_t at = 0; at < plan->count; at++)
        ag_space_claim(&pump->space, &plan->moves[at].to);
    pump->moves_frame = pump->frame;
    pump->pace.this_frame += plan->count;
    return AG_OK;
}

/* A removal never fails: if memory runs out, it stays for the next pass. */
void ag_publish_removals(ag_pump *pump)
{
    const ag_link *removals = &pump->requests.in_state[AG_REMOVING];
    while (!ag_list_is_empty(removals)) {
        const ag_link *end = removals->next;
        while (end != removals && pump->jobs.staged.count < AG_BATCH_SPRITES &&
               stage(pump, ag_request_of(end)))
            end = end->next;
        const ag_snapshot *before = ag_mapping_newest(pump->space.mapping);
        if (ag_jobs_publish(&pump->jobs) != AG_OK || end == removals->next)
            return;
        while (removals->next != end)
            ag_succeed(pump, ag_request_of(removals->next), before, 0);
    }
}

static void end_moves(ag_pump *pump, const ag_job *job, ag_status status, uint64_t commit_ns)
{
    for (const uint32_t *slot = job->moved_slots; slot < job->moved_slots + job->move_count;
         slot++) {
        ag_settle_slot(pump, *slot);
        /* A sprite that was withdrawn from the ticket has not moved. */
        ag_placement now;
        if (status != AG_OK || !ag_gate_inspect(pump->space.gate, *slot, &now) ||
            now.born != ag_space_epoch(&pump->space))
            continue;
        pump->totals.sprites_moved++;
        pump->totals.texels_moved += ag_rect_area(now.region);
        if (ag_is_observed(pump))
            ag_announce_move(pump, *slot, commit_ns);
    }
    if (status != AG_OK && pump->compaction.rounds)
        ag_fail_all(pump, AG_COMPACTING, status);
}

static void try_commit(ag_pump *pump, ag_job *job, uint64_t since)
{
    const ag_snapshot *before = ag_mapping_newest(pump->space.mapping);
    ag_status status = ag_jobs_try_commit(&pump->jobs, job);
    if (status == AG_INCOMPLETE)
        return;
    uint64_t commit_ns = since ? ag_now() - since : 0;
    if (job->kind == AG_BATCH_MOVES)
        end_moves(pump, job, status, commit_ns);
    for (ag_request *request = job->requests; request; request = request->next_in_job) {
        if (status == AG_OK)
            ag_succeed(pump, request, before, commit_ns);
        else
            ag_fail(pump, request, status);
    }
}

void ag_advance_job(ag_pump *pump, ag_job *job, uint64_t since)
{
    if (job->pending)
        try_commit(pump, job, since);
    if (!ag_job_is_over(job))
        return;
    for (ag_request *request = job->requests; request; request = request->next_in_job) {
        AG_EACH_ITEM(item, request)
            if (item->kind != AG_ITEM_NOTHING)
                ag_settle_slot(pump, AG_SPRITE_SLOT(item->sprite));
        ag_request_return_pixels(request);
        ag_requests_set_state(&pump->requests, request, AG_FINISHED);
    }
    ag_jobs_free(&pump->jobs, job);
}

void ag_take_reports(ag_pump *pump)
{
    ag_outbox *outbox = &pump->shared->outbox;
    for (const ag_notice *notice; (notice = ag_outbox_next_report(outbox));) {
        ag_op_batch *batch = notice->batch;
        if (notice->report == AG_REPORT_FAILED)
            ag_log(&ag_pump_settings(pump)->logger, AG_LOG_WARNING, "the back end failed to %s",
                   batch->ops->kind == AG_OP_CREATE_PAGE ? "create a page" : "run a batch");
        if (batch->job) {
            ag_jobs_hear(&pump->jobs, batch, notice->report);
            ag_advance_job(pump, batch->job, notice->time);
        }
        if (notice->report == AG_REPORT_ORDERED)
            continue;
        if (!batch->job)
            ag_space_hear(&pump->space, batch, notice->report);
        if (batch->kind == AG_BATCH_RESIZE)
            pump->growth.last_report = notice->time;
        ag_outbox_free(outbox, batch);
    }
}
