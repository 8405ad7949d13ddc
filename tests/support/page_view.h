/* A page's pixels in memory, whichever back end they came from. */
#ifndef AG_TESTS_SUPPORT_PAGE_VIEW_H
#define AG_TESTS_SUPPORT_PAGE_VIEW_H

#include "atlasgate/cpu.h"

typedef struct page_view {
    ag_format format;
    uint32_t levels;        /* 0 if there is no such page */
    uint32_t width, height; /* of the base level; only the samplers need them */
    const uint8_t *pixels[AG_MAX_LEVELS];
    size_t strides[AG_MAX_LEVELS];
} page_view;

/* A page of the CPU back end, with `width` and `height` left at 0. */
static inline page_view page_view_of_cpu(const ag_cpu *cpu, ag_format format, uint32_t page_index)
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

#endif
