/* The rules that the mock holds an atlas to. Regions are aligned, so two that are apart at the base
 * level are apart at every level. */
#include "support/mock_internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PRINTED_HAZARDS = 5, DEFAULT_BATCH_BYTES = 256 << 10 };

void mock_hazard(mock_gpu *mock, const char *format, ...)
{
    char text[sizeof mock->first_hazard];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong when it checks several files */
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (mock->stats.hazards++ == 0)
        memcpy(mock->first_hazard, text, strlen(text) + 1);
    if (!mock->desc.quiet && mock->stats.hazards <= PRINTED_HAZARDS)
        fprintf(stderr, "mock back end: %s\n", text);
}

static void op_hazard(mock_gpu *mock, const mock_job *job, const ag_op *op, const char *what)
{
    mock_hazard(mock, "%s (batch %llu, op %td of kind %d: %ux%u at %u,%u of page %u)", what,
                (unsigned long long)job->batch.id, op - job->batch.ops, (int)op->kind,
                op->region.width, op->region.height, op->region.x, op->region.y, op->page.id);
}

static bool overlap(ag_rect a, ag_rect b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static bool writes(const ag_op *op, uint32_t page_id, ag_rect region)
{
    return op->page.id == page_id && mock_op_has_pixels(op) && overlap(op->region, region);
}

static bool reads(const ag_op *op, uint32_t page_id, ag_rect region)
{
    return op->kind == AG_OP_COPY && op->source_page.id == page_id && overlap(op->source, region);
}

static bool conflict(const ag_op *op, const ag_op *other, bool on_scratch_too, bool may_read)
{
    if ((on_scratch_too || op->page.id != AG_SCRATCH_PAGE) &&
        (writes(other, op->page.id, op->region) || reads(other, op->page.id, op->region)))
        return true;
    return !may_read && op->kind == AG_OP_COPY &&
           (on_scratch_too || op->source_page.id != AG_SCRATCH_PAGE) &&
           writes(other, op->source_page.id, op->source);
}

bool mock_job_uses_page(const mock_job *job, uint32_t page_id)
{
    const ag_rect everything = {0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE};
    for (size_t i = 0; i < job->batch.op_count; i++)
        if (writes(&job->batch.ops[i], page_id, everything) ||
            reads(&job->batch.ops[i], page_id, everything))
            return true;
    return false;
}

static bool is_drawn(const mock_gpu *mock, uint32_t page_id, ag_rect region)
{
    for (const mock_frame *frame = mock->frames; frame; frame = frame->next)
        for (size_t i = 0; i < frame->count; i++)
            if (frame->drawn[i].location.page_id == page_id &&
                overlap(frame->drawn[i].region, region))
                return true;
    return false;
}

/* ---- Ops that cannot be run. Each function returns what is wrong, or NULL. ---- */

static const char *bad_region(const mock_gpu *mock, ag_page page, ag_rect region)
{
    ag_block block = ag_format_block(mock->spec.format);
    uint32_t across = block.width << (mock->spec.levels - 1);
    uint32_t down = block.height << (mock->spec.levels - 1);
    if (!region.width || !region.height || (uint64_t)region.x + region.width > page.width ||
        (uint64_t)region.y + region.height > page.height)
        return "a rectangle that is empty or outside its page";
    if (region.x % across || region.width % across || region.y % down || region.height % down)
        return "a rectangle that is not whole blocks at every level";
    return NULL;
}

static const char *bad_page(const mock_gpu *mock, ag_page page)
{
    const mock_texture *texture = mock_find_texture(mock, page.id);
    if (!texture || texture->destroyed_in)
        return "use of a page that does not exist";
    return memcmp(&texture->page, &page, sizeof page) ? "a page whose index or size changed" : NULL;
}

static const char *bad_place(const mock_gpu *mock, ag_page page, ag_rect region)
{
    const char *problem = bad_page(mock, page);
    return problem ? problem : bad_region(mock, page, region);
}

static const char *bad_creation(const mock_gpu *mock, ag_page page)
{
    const ag_page_spec *spec = &mock->spec;
    bool scratch = page.id == AG_SCRATCH_PAGE;
    if (scratch && mock->desc.copy_mode != AG_COPY_THROUGH_SCRATCH)
        return "a scratch page that the copy mode does not need";
    if (!page.id || (scratch ? page.index != AG_SCRATCH_PAGE : page.index >= spec->max_pages))
        return "a page whose id or index is out of range";
    if (!scratch && !(spec->flags & AG_PAGES_VARY_SIZE) &&
        (page.width != spec->width || page.height != spec->height))
        return "a page of another size than was announced";
    for (const mock_texture *other = mock->textures; other; other = other->next)
        if (!other->failed && !other->destroyed_in &&
            (other->page.id == page.id || other->page.index == page.index))
            return "a page whose id or index is in use";
    return bad_region(mock, (ag_page){.width = spec->width, .height = spec->height},
                      (ag_rect){0, 0, page.width, page.height});
}

static const char *bad_op(const mock_gpu *mock, const ag_op *op, size_t op_count)
{
    switch (op->kind) {
    case AG_OP_CREATE_PAGE:
    case AG_OP_DESTROY_PAGE:
        if (op_count != 1)
            return "a page op that is not alone in its batch";
        return op->kind == AG_OP_CREATE_PAGE ? bad_creation(mock, op->page)
                                             : bad_page(mock, op->page);
    case AG_OP_IMPORT:
    case AG_OP_UPLOAD:
        if (op->kind == AG_OP_IMPORT && mock->desc.no_imports)
            return "an import, which the back end does not know";
        if (!op->upload || op->page.id == AG_SCRATCH_PAGE)
            return "an upload without pixels, or to the scratch page";
        return bad_place(mock, op->page, op->region);
    case AG_OP_COPY: {
        if (op->source.width != op->region.width || op->source.height != op->region.height)
            return "a copy that changes size";
        const char *problem = bad_place(mock, op->source_page, op->source);
        return problem ? problem : bad_place(mock, op->page, op->region);
    }
    case AG_OP_BARRIER:
        return NULL;
    default:
        return "an op of an unknown kind";
    }
}

/* ---- Ops that would race on a GPU ---- */

static const char *race_within_batch(const mock_job *job, const ag_op *op)
{
    if (reads(op, op->page.id, op->region))
        return "a copy that overlaps itself";
    const ag_op *other = op;
    while (other != job->batch.ops && (--other)->kind != AG_OP_BARRIER)
        if (conflict(op, other, true, false))
            return "a missing barrier";
    if (op->kind != AG_OP_COPY || op->source_page.id != AG_SCRATCH_PAGE)
        return NULL;
    for (other = job->batch.ops; other != op; other++)
        if (writes(other, AG_SCRATCH_PAGE, op->source))
            return NULL;
    return "a read of scratch texels that the batch did not write";
}

static const char *pixel_hazard(const mock_gpu *mock, const mock_job *job, const ag_op *op)
{
    if (op->kind == AG_OP_COPY && mock->desc.copy_mode == AG_COPY_NEVER)
        return "a copy, which the copy mode forbids";
    if (op->kind == AG_OP_COPY && op->source_page.id == op->page.id &&
        mock->desc.copy_mode != AG_COPY_WITHIN_PAGE)
        return "a copy within a page, which the copy mode forbids";
    if (is_drawn(mock, op->page.id, op->region))
        return "a write to texels that a frame in flight draws";
    for (const mock_job *earlier = mock->jobs; earlier; earlier = earlier->next)
        for (size_t i = 0; i < earlier->batch.op_count; i++)
            if (conflict(op, &earlier->batch.ops[i], false, mock->desc.in_order))
                return "a race with an unfinished batch";
    return race_within_batch(job, op);
}

static const char *destruction_hazard(const mock_gpu *mock, ag_page page)
{
    if (is_drawn(mock, page.id, (ag_rect){0, 0, page.width, page.height}))
        return "destruction of a page that a frame in flight draws";
    for (const mock_job *earlier = mock->jobs; earlier; earlier = earlier->next)
        if (mock_job_uses_page(earlier, page.id))
            return "destruction of a page that an unfinished batch uses";
    return NULL;
}

static bool could_be_cut(const mock_gpu *mock, const mock_job *job)
{
    uint32_t cell = ag_format_block(mock->spec.format).height << (mock->spec.levels - 1);
    return mock->desc.expects_bands && job->batch.ops->region.height > cell;
}

static void check_upload_bytes(mock_gpu *mock, const mock_job *job)
{
    ag_block block = ag_format_block(mock->spec.format);
    size_t bytes = 0;
    for (const ag_op *op = job->batch.ops; op != job->batch.ops + job->batch.op_count; op++)
        for (uint32_t level = 0; op->kind == AG_OP_UPLOAD && level < mock->spec.levels; level++)
            bytes += (size_t)((op->region.width >> level) / block.width) *
                     ((op->region.height >> level) / block.height) * block.bytes;
    if (bytes != job->batch.upload_bytes)
        mock_hazard(mock, "upload_bytes is %zu, but the uploads come to %zu",
                    job->batch.upload_bytes, bytes);
    size_t limit = mock->desc.batch_bytes ? mock->desc.batch_bytes : DEFAULT_BATCH_BYTES;
    if (bytes > limit && (job->summary.uploads > 1 || could_be_cut(mock, job)))
        mock_hazard(mock, "a batch of %zu bytes, past the limit of %zu", bytes, limit);
}

bool mock_check_job(mock_gpu *mock, const mock_job *job)
{
    if (!job->batch.id || !job->batch.op_count) {
        mock_hazard(mock, "a batch without an id or without ops");
        return false;
    }
    for (const ag_op *op = job->batch.ops; op != job->batch.ops + job->batch.op_count; op++) {
        const char *problem = bad_op(mock, op, job->batch.op_count);
        if (problem) {
            op_hazard(mock, job, op, problem);
            return false;
        }
        if (mock_op_has_pixels(op))
            problem = pixel_hazard(mock, job, op);
        else if (op->kind == AG_OP_DESTROY_PAGE && op->page.id != AG_SCRATCH_PAGE)
            problem = destruction_hazard(mock, op->page);
        if (problem)
            op_hazard(mock, job, op, problem);
    }
    check_upload_bytes(mock, job);
    return true;
}

void mock_check_frame(mock_gpu *mock, const mock_frame *frame)
{
    for (const ag_sprite_info *info = frame->drawn; info != frame->drawn + frame->count; info++) {
        const mock_texture *texture = mock_find_texture(mock, info->location.page_id);
        if (!texture || texture->failed || texture->destroyed_in ||
            texture->page.index != info->location.page_index)
            mock_hazard(mock, "a frame draws from page %u at index %u, which does not exist",
                        info->location.page_id, info->location.page_index);
        for (const mock_job *job = mock->jobs; job; job = job->next)
            for (const ag_op *op = job->batch.ops; op != job->batch.ops + job->batch.op_count; op++)
                if (writes(op, info->location.page_id, info->region) &&
                    !((op->kind != AG_OP_COPY || mock->desc.in_order) && job->summary.ordered))
                    op_hazard(mock, job, op, "a frame draws what is unfinished");
    }
}
