/* Cutting a ticket's ops into batches. */
#include "jobs/staging.h"

#include <string.h>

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

static size_t most_bytes(const ag_staging *staged)
{
    size_t most = staged->space->outbox->backend.batch_bytes;
    return staged->is_late ? (size_t)AG_MIN(most, staged->space->settings->desc.late_budget) : most;
}

/* A sprite keeps its coordinates on the way, so one batch's detours are from one page. */
static span span_from(const ag_staging *staged, ag_batch_kind kind, const ag_op *first)
{
    const ag_space *space = staged->space;
    ag_op_kind counted = kind == AG_BATCH_UPLOADS ? AG_OP_UPLOAD : AG_OP_COPY;
    size_t most = most_bytes(staged);
    span cut = {.ops = first};
    for (const ag_op *op = first; op < staged->ops + staged->op_count; op++) {
        size_t bytes =
            op->kind == counted ? ag_region_bytes(&space->settings->rules, op->region) : 0;
        bool detour = needs_detour(space, op);
        if ((cut.count && (cut.count == AG_BATCH_SPRITES || cut.bytes + bytes > most)) ||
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
    ag_op_batch *batch = NULL;
    for (const ag_op *op = cut.ops; op < cut.ops + cut.count; op++) {
        if (op->page.id != space->growing->page.id)
            continue;
        batch = AG_OR(batch, add_batch(space, AG_BATCH_UPLOADS, cut.count, batches));
        if (!batch)
            return false;
        batch->repeats = true;
        batch->ops[batch->op_count] = *op;
        batch->ops[batch->op_count++].page = space->successor->page;
        if (op->kind == AG_OP_UPLOAD)
            batch->upload_bytes += ag_region_bytes(&space->settings->rules, op->region);
    }
    return true;
}

/* Out to the detour page, and back. The scratch page's two hops have a barrier between them. A back
 * end that needs a relay need not know barriers, so there the second hop is a batch of its own. */
static ag_status add_detours(ag_space *space, ag_batch_kind kind, span cut, ag_link *batches)
{
    ag_page detour;
    ag_status status = ag_space_provide_detour(space, cut.detoured_page, &detour);
    if (status != AG_OK)
        return status;
    bool scratch = detour.id == AG_SCRATCH_PAGE;
    ag_op_batch *out = add_batch(space, kind, cut.detours + (scratch ? 1 + cut.count : 0), batches);
    if (out && !scratch)
        out->next_hop = ag_outbox_make(space->outbox, kind, cut.count);
    ag_op_batch *back = out && !scratch ? out->next_hop : out;
    if (!back)
        return AG_OUT_OF_MEMORY;
    back->upload_bytes = kind == AG_BATCH_UPLOADS ? cut.bytes : 0;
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

static ag_status add_span(ag_space *space, ag_batch_kind kind, span cut, ag_link *batches)
{
    ag_status status = AG_OK;
    if (cut.detours)
        status = add_detours(space, kind, cut, batches);
    else if (!add_plain_batch(space, kind, cut, batches))
        status = AG_OUT_OF_MEMORY;
    if (status == AG_OK && space->successor && !repeat_on_successor(space, cut, batches))
        status = AG_OUT_OF_MEMORY;
    return status;
}

/* One upload, as batches of whole rows of cells. */
static ag_status add_bands(ag_space *space, const ag_op *op, size_t most, ag_link *batches)
{
    const ag_pixel_rules *rules = &space->settings->rules;
    size_t row_bytes =
        ag_region_bytes(rules, (ag_rect){0, 0, op->region.width, rules->cell_height});
    uint32_t height = (uint32_t)AG_MAX(most / row_bytes, 1) * rules->cell_height;
    uint32_t end = op->region.y + op->region.height;
    ag_status status = AG_OK;
    for (ag_rect band = op->region; status == AG_OK && band.y < end; band.y += height) {
        band.height = AG_MIN(height, end - band.y);
        ag_op part = ag_part_of_op(op, band);
        span cut = {.ops = &part, .count = 1, .bytes = ag_region_bytes(rules, band)};
        status = add_span(space, AG_BATCH_UPLOADS, cut, batches);
    }
    return status;
}

/* Before any batch names it: the scratch page grows by being replaced, which is sent at once. */
static ag_status size_scratch_page(const ag_staging *staged)
{
    ag_status status = AG_OK;
    ag_page detour;
    for (size_t at = 0; status == AG_OK && at < staged->op_count; at++)
        if (needs_detour(staged->space, &staged->ops[at]))
            status = ag_space_provide_detour(staged->space, staged->ops[at].page, &detour);
    return status;
}

ag_status ag_staging_make_batches(const ag_staging *staged, ag_batch_kind kind, ag_link *batches)
{
    ag_status status = ag_has_flag(staged->space->settings, AG_ATLAS_FITTED_PAGES)
                           ? size_scratch_page(staged)
                           : AG_OK;
    for (size_t done = 0; status == AG_OK && done < staged->op_count;) {
        span cut = span_from(staged, kind, &staged->ops[done]);
        done += cut.count;
        status = kind == AG_BATCH_UPLOADS && cut.bytes > most_bytes(staged)
                     ? add_bands(staged->space, cut.ops, most_bytes(staged), batches)
                     : add_span(staged->space, kind, cut, batches);
    }
    return status;
}
