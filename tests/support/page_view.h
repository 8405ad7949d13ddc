/* A page's texels in memory, whichever back end they came from. Nothing here takes a lock. */
#ifndef AG_TESTS_SUPPORT_PAGE_VIEW_H
#define AG_TESTS_SUPPORT_PAGE_VIEW_H

#include "atlasgate/cpu.h"

typedef struct page_view {
    ag_format format;
    uint32_t levels;        /* 0 if there is no such page */
    uint32_t width, height; /* of the base level; the samplers need them */
    const uint8_t *pixels[AG_MAX_LEVELS];
    size_t strides[AG_MAX_LEVELS];
} page_view;

/* A page of the CPU back end, with `width` and `height` left at 0. */
page_view page_view_of_cpu(const ag_cpu *cpu, ag_format format, uint32_t page_index);

/* A page of the caller's own, full of junk. */
page_view page_create(ag_format format, uint32_t levels, uint32_t width, uint32_t height);
void page_destroy(page_view *page);

static inline ag_rect page_whole(const page_view *page)
{
    return (ag_rect){0, 0, page->width, page->height};
}

/* Each of these writes every level. The first writes junk. */
void page_spoil(const page_view *page, ag_rect region);
void page_copy(const page_view *page, ag_rect region, const page_view *source_page, ag_rect source);
void page_run_op(const page_view *page, const page_view *source_page, const ag_op *op);

#endif
