/* The mock's pages, and what ops do to their pixels. */
#include "support/mock_internal.h"
#include "support/must_allocate.h"

#include <string.h>

enum { JUNK = 0xcd };

/* A region at one level. */
typedef struct rows {
    uint8_t *first;
    size_t stride, bytes, count;
} rows;

static rows rows_of(const mock_gpu *mock, const mock_texture *texture, ag_rect region,
                    uint32_t level)
{
    ag_block block = ag_format_block(mock->spec.format);
    size_t stride = texture->strides[level];
    return (rows){texture->pixels[level] + (region.y >> level) / block.height * stride +
                      (size_t)((region.x >> level) / block.width) * block.bytes,
                  stride, (size_t)((region.width >> level) / block.width) * block.bytes,
                  (region.height >> level) / block.height};
}

mock_texture *mock_texture_as_of(const mock_gpu *mock, uint32_t page_id, uint64_t turn)
{
    mock_texture *texture = mock->textures;
    while (texture && (texture->page.id != page_id || texture->created_in > turn))
        texture = texture->next;
    return texture;
}

mock_texture *mock_find_texture(const mock_gpu *mock, uint32_t page_id)
{
    return mock_texture_as_of(mock, page_id, UINT64_MAX);
}

page_view mock_view(const mock_gpu *mock, const mock_texture *texture)
{
    page_view view = {.format = mock->spec.format};
    if (!texture || texture->failed)
        return view;
    view.width = texture->page.width;
    view.height = texture->page.height;
    for (; view.levels < mock->spec.levels; view.levels++) {
        view.pixels[view.levels] = texture->pixels[view.levels];
        view.strides[view.levels] = texture->strides[view.levels];
    }
    return view;
}

static void count_pages(mock_gpu *mock)
{
    mock->stats.pages = 0;
    for (const mock_texture *texture = mock->textures; texture; texture = texture->next)
        mock->stats.pages +=
            !texture->failed && !texture->destroyed_in && texture->page.id != AG_SCRATCH_PAGE;
    if (mock->stats.peak_pages < mock->stats.pages)
        mock->stats.peak_pages = mock->stats.pages;
}

static void create_texture(mock_gpu *mock, ag_page page, uint64_t turn)
{
    ag_block block = ag_format_block(mock->spec.format);
    mock_texture *texture = must_allocate(1, sizeof *texture);
    *texture = (mock_texture){.next = mock->textures, .page = page, .created_in = turn};
    mock->textures = texture;
    if (mock->creations_to_fail) {
        mock->creations_to_fail--;
        texture->failed = true;
    }
    for (uint32_t level = 0; level < mock->spec.levels; level++) {
        texture->strides[level] = (size_t)((page.width >> level) / block.width) * block.bytes;
        texture->pixels[level] =
            must_allocate((page.height >> level) / block.height, texture->strides[level]);
    }
    mock_write_junk(mock, texture, (ag_rect){0, 0, page.width, page.height});
}

static void free_texture(mock_texture **link)
{
    mock_texture *texture = *link;
    *link = texture->next;
    for (uint32_t level = 0; level < AG_MAX_LEVELS; level++)
        free(texture->pixels[level]);
    free(texture);
}

void mock_free_textures(mock_gpu *mock)
{
    while (mock->textures)
        free_texture(&mock->textures);
    count_pages(mock);
}

void mock_take_page_op(mock_gpu *mock, const mock_job *job)
{
    ag_page page = job->batch.ops[0].page;
    if (job->summary.creates)
        create_texture(mock, page, job->turn);
    else
        mock_find_texture(mock, page.id)->destroyed_in = job->turn;
    count_pages(mock);
}

void mock_end_page_op(mock_gpu *mock, const mock_job *job, ag_report report)
{
    mock_texture **link = &mock->textures;
    while (*link && (*link)->created_in != job->turn && (*link)->destroyed_in != job->turn)
        link = &(*link)->next;
    if (!*link)
        return;
    if (job->summary.creates) {
        mock->stats.pages_created += report == AG_REPORT_FINISHED;
        (*link)->failed = report != AG_REPORT_FINISHED;
        if (report == AG_REPORT_CANCELLED)
            free_texture(link);
    } else if (report == AG_REPORT_CANCELLED) {
        (*link)->destroyed_in = 0;
    } else {
        mock->stats.pages_destroyed += !(*link)->failed;
        free_texture(link);
    }
    count_pages(mock);
}

void mock_run_op(const mock_gpu *mock, const ag_op *op, uint64_t turn)
{
    for (uint32_t level = 0; level < mock->spec.levels; level++) {
        rows to = rows_of(mock, mock_texture_as_of(mock, op->page.id, turn), op->region, level);
        if (op->kind == AG_OP_UPLOAD) {
            ag_op_write_pixels(op, level, to.first, to.stride);
            continue;
        }
        rows from =
            rows_of(mock, mock_texture_as_of(mock, op->source_page.id, turn), op->source, level);
        for (size_t y = 0; y < to.count; y++)
            memmove(to.first + y * to.stride, from.first + y * from.stride, to.bytes);
    }
}

void mock_write_junk(const mock_gpu *mock, const mock_texture *texture, ag_rect region)
{
    for (uint32_t level = 0; texture && level < mock->spec.levels; level++) {
        rows to = rows_of(mock, texture, region, level);
        for (size_t y = 0; y < to.count; y++)
            memset(to.first + y * to.stride, JUNK, to.bytes);
    }
}
