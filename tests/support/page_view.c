#include "support/page_view.h"

#include "atlasgate/atlas.h"
#include "support/require.h"

enum { JUNK = 0xcd }; /* as alpha, neither opaque nor clear */

/* A region at one level. */
typedef struct rows {
    uint8_t *first;
    size_t stride, bytes, count;
} rows;

static rows rows_of(const page_view *page, ag_rect region, uint32_t level)
{
    REQUIRE_THAT(region.x + region.width <= page->width && region.y + region.height <= page->height,
                 "a region runs off its page");
    ag_block block = ag_format_block(page->format);
    size_t stride = page->strides[level];
    return (rows){(uint8_t *)page->pixels[level] + (region.y >> level) / block.height * stride +
                      (size_t)((region.x >> level) / block.width) * block.bytes,
                  stride, (size_t)((region.width >> level) / block.width) * block.bytes,
                  (region.height >> level) / block.height};
}

page_view page_view_of_cpu(const ag_cpu *cpu, ag_format format, uint32_t page_index)
{
    page_view view = {.format = format};
    for (; view.levels < AG_MAX_LEVELS; view.levels++) {
        view.pixels[view.levels] =
            ag_cpu_page_pixels(cpu, page_index, view.levels, &view.strides[view.levels]);
        if (!view.pixels[view.levels])
            break;
    }
    return view;
}

page_view page_create(ag_format format, uint32_t levels, uint32_t width, uint32_t height)
{
    ag_block block = ag_format_block(format);
    page_view page = {format, levels, width, height, {0}, {0}};
    for (uint32_t level = 0; level < levels; level++) {
        page.strides[level] = (size_t)((width >> level) / block.width) * block.bytes;
        page.pixels[level] = must_allocate((height >> level) / block.height, page.strides[level]);
    }
    page_spoil(&page, page_whole(&page));
    return page;
}

void page_destroy(page_view *page)
{
    page_spoil(page, page_whole(page));
    while (page->levels)
        free((void *)page->pixels[--page->levels]);
}

void page_spoil(const page_view *page, ag_rect region)
{
    for (uint32_t level = 0; level < page->levels; level++) {
        rows to = rows_of(page, region, level);
        for (size_t y = 0; y < to.count; y++)
            memset(to.first + y * to.stride, JUNK, to.bytes);
    }
}

void page_copy(const page_view *page, ag_rect region, const page_view *source_page, ag_rect source)
{
    for (uint32_t level = 0; level < page->levels; level++) {
        rows to = rows_of(page, region, level), from = rows_of(source_page, source, level);
        for (size_t y = 0; y < to.count; y++)
            memmove(to.first + y * to.stride, from.first + y * from.stride, to.bytes);
    }
}

static void page_import(const page_view *page, const ag_op *op)
{
    ag_block block = ag_format_block(page->format);
    ag_import part;
    for (size_t index = 0; ag_op_get_import(op, index, &part); index++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): as on the CPU back end. */
        ag_mip from = ((const ag_mip *)(uintptr_t)part.texture)[part.level];
        const uint8_t *first = (const uint8_t *)from.pixels +
                               (ptrdiff_t)(part.source.y / block.height) * from.stride +
                               (size_t)(part.source.x / block.width) * block.bytes;
        ag_rect at = part.region;
        uint32_t up = part.level;
        rows to = rows_of(page, (ag_rect){at.x << up, at.y << up, at.width << up, at.height << up},
                          part.level);
        for (size_t y = 0; y < to.count; y++)
            memcpy(to.first + y * to.stride, first + (ptrdiff_t)y * from.stride, to.bytes);
    }
}

void page_run_op(const page_view *page, const page_view *source_page, const ag_op *op)
{
    if (op->kind == AG_OP_IMPORT)
        page_import(page, op);
    if (op->kind == AG_OP_COPY)
        page_copy(page, op->region, source_page, op->source);
    for (uint32_t level = 0; op->kind == AG_OP_UPLOAD && level < page->levels; level++)
        ag_op_write_pixels(op, level, rows_of(page, op->region, level).first, page->strides[level]);
}
