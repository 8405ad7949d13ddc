/* Compaction: asking the layout for moves, once a tick or until a compaction is done. */
#include "service/service.h"

enum {
    MOST_MOVE_JOBS = 8, /* more than any renderer has frames in flight */
    MOST_HOLES_WANTED = 8,
    MOST_COMPACTION_ROUNDS = 256, /* so that one ends even while sprites come and go */
};

static ag_status draft_move(ag_atlas *atlas, const ag_layout_move *move)
{
    ag_placement from;
    if (!ag_gate_inspect(atlas->gate, move->owner, &from))
        return AG_WRONG_SOURCE;
    ag_page page = atlas->owner.pages[move->to.page].page;
    ag_entry entry = {.sprite = from.sprite,
                      .kind = AG_ENTRY_MOVE,
                      .from_page = from.page.id,
                      .from = from.region,
                      .to_page = page.id,
                      .to = ag_region_of(atlas, &move->to),
                      .tag = move->to.block};
    ag_op *op = ag_draft_add(&atlas->owner.draft, entry);
    *op = (ag_op){.kind = AG_OP_COPY,
                  .page = page,
                  .region = entry.to,
                  .source_page = from.page,
                  .source = from.region};
    return ag_goes_through_scratch(atlas, op) ? ag_provide_scratch(atlas, page) : AG_OK;
}

void ag_take_back_plan(ag_atlas *atlas, const ag_layout_plan *plan)
{
    for (size_t at = 0; at < plan->count; at++) {
        ag_layout_free(atlas->owner.layout, plan->moves[at].to.block);
        ag_refresh_block(atlas, plan->moves[at].owner);
    }
}

ag_status ag_launch_moves(ag_atlas *atlas, const ag_layout_plan *plan, ag_job_kind kind)
{
    ag_owner *owner = &atlas->owner;
    ag_job *job = ag_job_make(atlas, kind, plan->count);
    ag_status status = job && ag_draft_reserve(atlas, plan->count) ? AG_OK : AG_OUT_OF_MEMORY;
    for (size_t at = 0; status == AG_OK && at < plan->count; at++) {
        job->moved_slots[at] = plan->moves[at].owner;
        status = draft_move(atlas, &plan->moves[at]);
    }
    if (status == AG_OK)
        status = ag_job_launch(atlas, job);
    ag_draft_clear(atlas);
    if (status != AG_OK) {
        ag_job_free(atlas, job);
        ag_take_back_plan(atlas, plan);
        return status;
    }
    for (size_t at = 0; at < plan->count; at++)
        owner->pages[plan->moves[at].to.page].blocks++;
    owner->move_jobs++;
    return AG_OK;
}

/* A sprite that was withdrawn from the ticket has not moved, and its slot may be another's. */
static void announce_move(ag_atlas *atlas, uint32_t slot, uint64_t commit_ns)
{
    const ag_snapshot *newest = ag_mapping_newest(atlas->mapping);
    ag_placement now;
    if (!ag_gate_inspect(atlas->gate, slot, &now) || now.born != newest->epoch)
        return;
    atlas->owner.totals.sprites_moved++;
    atlas->owner.totals.texels_moved += ag_rect_area(now.region);
    if (atlas->desc.observe)
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_MOVED,
                                  .sprite = now.sprite,
                                  .location = ag_last_location(atlas, newest, now.sprite),
                                  .commit_ns = commit_ns});
}

void ag_end_moves(ag_atlas *atlas, const ag_job *job, ag_status status, uint64_t commit_ns)
{
    ag_owner *owner = &atlas->owner;
    owner->move_jobs--;
    owner->before_next_round = ag_await_space(atlas);
    for (size_t at = 0; at < job->move_count; at++) {
        ag_refresh_block(atlas, job->moved_slots[at]);
        if (status == AG_OK)
            announce_move(atlas, job->moved_slots[at], commit_ns);
    }
    if (job->kind == AG_JOB_TRANSFER)
        ag_end_transfer(atlas, status);
    if (status != AG_OK && owner->compaction_rounds)
        ag_fail_all(atlas, &owner->compactions, status);
}

static void spend_budget(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    uint64_t budget = atlas->move_budget;
    owner->planned_frame = owner->frame;
    if (!budget || ag_repack_page(atlas, false))
        return;
    size_t holes = 0;
    for (ag_link *link = owner->roomless.next;
         link != &owner->roomless && holes < MOST_HOLES_WANTED; link = link->next, holes++)
        ag_ask_for_hole(atlas, ag_request_in_stage(link), true);
    uint64_t cells = budget / ((uint64_t)atlas->rules.cell_width * atlas->rules.cell_height);
    ag_layout_plan plan;
    if (ag_layout_plan_frame(owner->layout, AG_MAX(cells, 1), &plan) == AG_OK && plan.count)
        ag_launch_moves(atlas, &plan, AG_JOB_MOVES);
}

/* A round starts when all that came before it has landed, and what that left has come free. */
static bool may_start_round(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_serial newest = ag_request_in_stage(owner->compactions.previous)->serial;
    return !owner->move_jobs && !ag_uploads_are_out(atlas, newest, false) &&
           ag_space_is_back(atlas, &owner->before_next_round);
}

static void compact_thoroughly(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_layout_plan plan = {0};
    ag_status status = AG_OK;
    if (owner->compaction_rounds++ < MOST_COMPACTION_ROUNDS) {
        if (ag_repack_page(atlas, true))
            return;
        status = ag_layout_plan_thorough(owner->layout, &plan);
    }
    if (status == AG_OK && plan.count)
        status = ag_launch_moves(atlas, &plan, AG_JOB_MOVES);
    if (status != AG_OK)
        ag_fail_all(atlas, &owner->compactions, status);
    else if (!plan.count)
        ag_succeed_all(atlas, &owner->compactions, NULL, 0);
}

void ag_compact(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    if (ag_device_is_lost(atlas) || ag_page_is_changing(atlas))
        return;
    if (!ag_list_is_empty(&owner->compactions)) {
        if (may_start_round(atlas))
            compact_thoroughly(atlas);
    } else if (owner->planned_frame != owner->frame && owner->move_jobs < MOST_MOVE_JOBS &&
               atlas->mapping->retired_bytes < atlas->desc.max_retired_bytes) {
        spend_budget(atlas);
    }
}
