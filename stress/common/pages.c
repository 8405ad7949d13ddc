#include "common/pages.h"

#include "common/run.h"

#include <stdlib.h>
#include <string.h>

enum { JUNK = 0x5a }; /* neither opaque nor clear */

static ag_rect whole(const page *sheet)
{
    return (ag_rect){0, 0, sheet->name.width, sheet->name.height};
}

static void require_on_page(const page *sheet, ag_rect region)
{
    REQUIRE(region.x + region.width <= sheet->name.width &&
                region.y + region.height <= sheet->name.height,
            "a region runs off page %u", sheet->name.id);
}

void pages_create(page_set *set, ag_page name, uint32_t levels)
{
    REQUIRE(name.index < MOST_PAGES || name.index == AG_SCRATCH_PAGE, "page index %u", name.index);
    page *sheet = &set->pages[page_place(name.index)];
    REQUIRE(!sheet->name.id, "page index %u was reused before its page was destroyed", name.index);
    *sheet = (page){.name = name, .levels = levels};
    for (uint32_t level = 0; level < levels; level++) {
        sheet->strides[level] = (name.width >> level) * sizeof(uint32_t);
        sheet->texels[level] = allocate(sheet->strides[level] * (name.height >> level));
    }
    page_spoil(sheet, whole(sheet));
}

void pages_destroy(page_set *set, ag_page name)
{
    page *sheet = &set->pages[page_place(name.index)];
    if (!sheet->name.id || sheet->name.id != name.id)
        return;
    page_spoil(sheet, whole(sheet));
    for (uint32_t level = 0; level < sheet->levels; level++)
        free(sheet->texels[level]);
    sheet->name.id = 0;
}

void pages_destroy_all(page_set *set)
{
    for (size_t at = 0; at < COUNT_OF(set->pages); at++)
        pages_destroy(set, set->pages[at].name);
}

const page *pages_find(const page_set *set, uint32_t index, uint32_t id)
{
    const page *sheet = &set->pages[page_place(index)];
    return sheet->name.id == id ? sheet : NULL;
}

static uint32_t *region_row(const page *sheet, ag_rect region, uint32_t level, uint32_t y)
{
    return page_row(sheet, level, (region.y >> level) + y) + (region.x >> level);
}

void page_spoil(const page *sheet, ag_rect region)
{
    require_on_page(sheet, region);
    for (uint32_t level = 0; level < sheet->levels; level++)
        for (uint32_t y = 0; y < region.height >> level; y++)
            memset(region_row(sheet, region, level, y), JUNK,
                   (region.width >> level) * sizeof(uint32_t));
}

void page_copy(const page *to, ag_rect region, const page *from, ag_rect source)
{
    require_on_page(to, region);
    require_on_page(from, source);
    for (uint32_t level = 0; level < to->levels; level++)
        for (uint32_t y = 0; y < region.height >> level; y++)
            memcpy(region_row(to, region, level, y), region_row(from, source, level, y),
                   (region.width >> level) * sizeof(uint32_t));
}

static void upload(const page *to, const ag_op *op)
{
    require_on_page(to, op->region);
    for (uint32_t level = 0; level < to->levels; level++)
        ag_op_write_pixels(op, level, region_row(to, op->region, level, 0), to->strides[level]);
}

bool pages_run_op(const page_set *set, const ag_op *op, bool spoil)
{
    if (op->kind == AG_OP_BARRIER)
        return true;
    const page *to = pages_find(set, op->page.index, op->page.id);
    const page *from =
        op->kind == AG_OP_COPY ? pages_find(set, op->source_page.index, op->source_page.id) : to;
    if (!to || !from)
        return false;
    if (spoil)
        page_spoil(to, op->region);
    else if (op->kind == AG_OP_COPY)
        page_copy(to, op->region, from, op->source);
    else
        upload(to, op);
    return true;
}
