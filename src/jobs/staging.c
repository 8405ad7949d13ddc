#include "jobs/staging.h"

#include <string.h>

enum { KEPT_CAPACITY = 2 * AG_BATCH_SPRITES };

void ag_staging_release(ag_staging *staged)
{
    ag_heap *heap = staged->space->heap;
    ag_free(heap, staged->entries, staged->entry_capacity * sizeof *staged->entries);
    ag_free(heap, staged->ops, staged->op_capacity * sizeof *staged->ops);
    *staged = (ag_staging){.space = staged->space};
}

void ag_staging_clear(ag_staging *staged)
{
    staged->count = staged->op_count = 0;
    if (staged->entry_capacity > KEPT_CAPACITY)
        ag_staging_release(staged);
}

bool ag_staging_reserve(ag_staging *staged, size_t more)
{
    ag_heap *heap = staged->space->heap;
    return AG_GROW(heap, staged->entries, staged->entry_capacity, staged->count + more) &&
           AG_GROW(heap, staged->ops, staged->op_capacity, staged->op_count + more);
}

void ag_stage_upload(ag_staging *staged, ag_sprite sprite, uint64_t user_data, ag_upload *upload,
                     const ag_layout_spot *spot)
{
    const ag_settings *settings = staged->space->settings;
    ag_entry *entry = &staged->entries[staged->count++];
    *entry = (ag_entry){.sprite = sprite,
                        .kind = AG_ENTRY_UPLOAD,
                        .levels = settings->rules.levels,
                        .user_data = user_data};
    if (!spot)
        return;
    ag_page page = ag_space_page_of(staged->space, spot)->page;
    ag_rect region = ag_in_texels(settings, spot->rect);
    upload->rotated = spot->rotated;
    entry->to_page = page.id;
    entry->tag = spot->block;
    entry->to = region;
    entry->rect = ag_upload_rect(upload, region);
    entry->flags = spot->rotated ? AG_LOCATION_ROTATED : 0;
    staged->ops[staged->op_count++] =
        (ag_op){.kind = AG_OP_UPLOAD, .page = page, .region = region, .upload = upload};
}

void ag_stage_remove(ag_staging *staged, ag_sprite sprite)
{
    staged->entries[staged->count++] = (ag_entry){.sprite = sprite, .kind = AG_ENTRY_REMOVE};
}

bool ag_stage_move(ag_staging *staged, uint32_t slot, const ag_layout_spot *to)
{
    ag_placement from;
    if (!ag_gate_inspect(staged->space->gate, slot, &from))
        return false;
    ag_page page = ag_space_page_of(staged->space, to)->page;
    ag_rect region = ag_in_texels(staged->space->settings, to->rect);
    staged->entries[staged->count++] = (ag_entry){.sprite = from.sprite,
                                                  .kind = AG_ENTRY_MOVE,
                                                  .from_page = from.page.id,
                                                  .from = from.region,
                                                  .to_page = page.id,
                                                  .to = region,
                                                  .tag = to->block};
    staged->ops[staged->op_count++] = (ag_op){.kind = AG_OP_COPY,
                                              .page = page,
                                              .region = region,
                                              .source_page = from.page,
                                              .source = from.region};
    return true;
}

/* The ops that make one batch. */
typedef struct span {
    const ag_op *ops;
    size_t count, bytes;
    size_t detours; /* moves within a page that the back end cannot make directly */
    ag_page detoured_page;
} span;

static bool needs_detour(const ag_space *space, const ag_op *op)
{
    return op->page.id == op->source_page.id &&
           space->outbox->backend.copy_mode != AG_COPY_WITHIN_PAGE;
}

/* A sprite keeps its coordinates on the way, so one batch's detours are from one page. */
static span span_from(const ag_staging *staged, const ag_op *first)
{
    const ag_space *space = staged->space;
    span cut = {.ops = first};
    for (const ag_op *op = first; op < staged->ops + staged->op_count; op++) {
        size_t bytes = ag_region_bytes(&space->settings->rules, op->region);
        bool detour = needs_detour(space, op);
        if (!ag_batch_has_room(space->outbox, cut.count, cut.bytes, bytes) ||
            (detour && cut.detours && op->page.id != cut.detoured_page.id))
            break;
        if (detour)
            cut.detoured_page = op->page;
        cut.count++;
        cut.detours += detour;
        cut.bytes += bytes;
    }
    return cut;
}

static ag_op_batch *add_batch(ag_space *space, ag_batch_kind kind, size_t ops, ag_link *batches)
{
    ag_op_batch *batch = ag_outbox_make(space->outbox, kind, ops);
    if (batch)
        ag_list_insert_before(batches, &batch->in_queue);
    return batch;
}

static ag_op_batch *add_plain_batch(ag_space *space, ag_batch_kind kind, span cut, ag_link *batches)
{
    ag_op_batch *batch = add_batch(space, kind, cut.count, batches);
    if (!batch)
        return NULL;
    memcpy(batch->ops, cut.ops, cut.count * sizeof *cut.ops);
    batch->op_count = (uint32_t)cut.count;
    batch->upload_bytes = kind == AG_BATCH_UPLOADS ? cut.bytes : 0;
    return batch;
}

static bool repeat_on_successor(ag_space *space, span cut, ag_link *batches)
{
    ag_op_batch *batch = add_plain_batch(space, AG_BATCH_UPLOADS, cut, batches);
    if (!batch)
        return false;
    batch->repeats = true;
    for (size_t at = 0; at < cut.count; at++)
        batch->ops[at].page = space->successor->page;
    return true;
}

/* Out to the detour page, and back. The scratch page's two hops have a barrier between them. A back
 * end that needs a relay need not know barriers, so there the second hop is a batch of its own. */
static ag_status add_detours(ag_space *space, span cut, ag_link *batches)
{
    ag_page detour;
    ag_status status = ag_space_provide_detour(space, cut.detoured_page, &detour);
    if (status != AG_OK)
        return status;
    bool scratch = detour.id == AG_SCRATCH_PAGE;
    ag_op_batch *out =
        add_batch(space, AG_BATCH_MOVES, cut.detours + (scratch ? 1 + cut.count : 0), batches);
    if (out && !scratch)
        out->next_hop = ag_outbox_make(space->outbox, AG_BATCH_MOVES, cut.count);
    ag_op_batch *back = out && !scratch ? out->next_hop : out;
    if (!back)
        return AG_OUT_OF_MEMORY;
    for (const ag_op *op = cut.ops; op < cut.ops + cut.count; op++) {
        if (!needs_detour(space, op))
            continue;
        ag_op *hop = &out->ops[out->op_count++];
        *hop = *op;
        hop->page = detour;
        hop->region = op->source;
    }
    if (scratch)
        out->ops[out->op_count++] = (ag_op){.kind = AG_OP_BARRIER};
    for (const ag_op *op = cut.ops; op < cut.ops + cut.count; op++) {
        ag_op *hop = &back->ops[back->op_count++];
        *hop = *op;
        if (needs_detour(space, op))
            hop->source_page = detour;
    }
    return AG_OK;
}

ag_status ag_staging_make_batches(const ag_staging *staged, ag_batch_kind kind, ag_link *batches)
{
    ag_space *space = staged->space;
    ag_status status = AG_OK;
    for (size_t done = 0; status == AG_OK && done < staged->op_count;) {
        span cut = span_from(staged, &staged->ops[done]);
        done += cut.count;
        if (cut.detours)
            status = add_detours(space, cut, batches);
        else if (!add_plain_batch(space, kind, cut, batches) ||
                 (space->successor && !repeat_on_successor(space, cut, batches)))
            status = AG_OUT_OF_MEMORY;
    }
    return status;
}
