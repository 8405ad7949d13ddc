/* The next ticket's entries and ops, and cutting the ops into batches. */
#include "service/service.h"

enum { KEPT_CAPACITY = 2 * AG_BATCH_SPRITES };

bool ag_draft_reserve(ag_atlas *atlas, size_t more)
{
    ag_draft *draft = &atlas->owner.draft;
    return AG_GROW(&atlas->heap, draft->entries, draft->entry_capacity, draft->count + more) &&
           AG_GROW(&atlas->heap, draft->ops, draft->op_capacity, draft->count + more);
}

ag_op *ag_draft_add(ag_draft *draft, ag_entry entry)
{
    draft->entries[draft->count] = entry;
    draft->ops[draft->count] = (ag_op){0};
    return &draft->ops[draft->count++];
}

void ag_draft_release(ag_atlas *atlas)
{
    ag_draft *draft = &atlas->owner.draft;
    ag_free(&atlas->heap, draft->entries, draft->entry_capacity * sizeof *draft->entries);
    ag_free(&atlas->heap, draft->ops, draft->op_capacity * sizeof *draft->ops);
    *draft = (ag_draft){0};
}

void ag_draft_clear(ag_atlas *atlas)
{
    atlas->owner.draft.count = 0;
    if (atlas->owner.draft.entry_capacity > KEPT_CAPACITY)
        ag_draft_release(atlas);
}

bool ag_goes_through_scratch(const ag_atlas *atlas, const ag_op *op)
{
    return op->kind == AG_OP_COPY && op->page.id == op->source_page.id &&
           atlas->outbox.backend.copy_mode == AG_COPY_THROUGH_SCRATCH;
}

/* The ops [first, end) of the draft that make one batch. */
typedef struct span {
    size_t first, end;
    size_t sprites, detours, bytes;
} span;

/* A sprite keeps its coordinates on the scratch page, so one batch's detours are from one page. */
static span next_span(const ag_atlas *atlas, size_t first)
{
    const ag_draft *draft = &atlas->owner.draft;
    span cut = {.first = first, .end = first};
    for (uint32_t detour_page = 0; cut.end < draft->count; cut.end++) {
        const ag_op *op = &draft->ops[cut.end];
        if (!op->kind)
            continue;
        size_t bytes = ag_region_bytes(&atlas->rules, op->region);
        bool detour = ag_goes_through_scratch(atlas, op);
        if (!ag_batch_has_room(atlas, cut.sprites, cut.bytes, bytes) ||
            (detour && cut.detours && op->page.id != detour_page))
            break;
        if (detour)
            detour_page = op->page.id;
        cut.sprites++;
        cut.detours += detour;
        cut.bytes += bytes;
    }
    return cut;
}

static void fill_batch(const ag_atlas *atlas, ag_work *work, span cut)
{
    const ag_draft *draft = &atlas->owner.draft;
    ag_page scratch = atlas->owner.scratch.page;
    ag_op *first_hop = work->ops;
    if (cut.detours) {
        work->ops[cut.detours] = (ag_op){.kind = AG_OP_BARRIER};
        work->op_count = (uint32_t)cut.detours + 1;
    }
    for (size_t at = cut.first; at < cut.end; at++) {
        ag_op op = draft->ops[at];
        if (!op.kind)
            continue;
        if (ag_goes_through_scratch(atlas, &op)) {
            *first_hop = op;
            first_hop->page = op.source_page = scratch;
            first_hop++->region = op.source;
        }
        work->ops[work->op_count++] = op;
        work->sprites[work->subject_count++] = draft->entries[at].sprite;
    }
}

bool ag_draft_make_batches(ag_atlas *atlas, ag_job *job, ag_link *works)
{
    for (span cut = next_span(atlas, 0); cut.sprites; cut = next_span(atlas, cut.end)) {
        ag_work *work =
            ag_work_make(&atlas->heap, cut.sprites + cut.detours + (cut.detours != 0), cut.sprites);
        if (!work)
            return false;
        fill_batch(atlas, work, cut);
        work->job = job;
        work->compacts = job->kind == AG_JOB_MOVES;
        work->upload_bytes = job->kind == AG_JOB_UPLOADS ? cut.bytes : 0;
        ag_list_insert_before(works, &work->link);
        job->batches_out++;
    }
    return true;
}
