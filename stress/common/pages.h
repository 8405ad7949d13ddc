/* Pages of 32-bit texels in memory. They are deliberately unsynchronized: only the library's
 * promises keep a reader from a page that is being made, written or freed. */
#ifndef STRESS_PAGES_H
#define STRESS_PAGES_H

#include "atlasgate/backend.h"

enum { MOST_PAGES = 16, MOST_LEVELS = 3 };

typedef struct page {
    ag_page name; /* its id is 0 while there is no such page */
    uint32_t levels;
    uint32_t *texels[MOST_LEVELS];
    size_t strides[MOST_LEVELS]; /* bytes */
} page;

typedef struct page_set {
    page pages[MOST_PAGES + 1]; /* the last is the scratch page */
} page_set;

static inline uint32_t page_place(uint32_t index)
{
    return index == AG_SCRATCH_PAGE ? MOST_PAGES : index;
}

static inline uint32_t *page_row(const page *sheet, uint32_t level, uint32_t y)
{
    return sheet->texels[level] + y * (sheet->strides[level] / sizeof(uint32_t));
}

void pages_create(page_set *set, ag_page name, uint32_t levels);
/* Does nothing if there is no such page. */
void pages_destroy(page_set *set, ag_page name);
void pages_destroy_all(page_set *set);
/* NULL if there is no such page. */
const page *pages_find(const page_set *set, uint32_t index, uint32_t id);

/* Fills a region, at every level, with what no sprite has. */
void page_spoil(const page *sheet, ag_rect region);
void page_copy(const page *to, ag_rect region, const page *from, ag_rect source);

/* Runs an upload or a copy, or only spoils its destination. False if it lacks a page. */
bool pages_run_op(const page_set *set, const ag_op *op, bool spoil);

#endif
