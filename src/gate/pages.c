#include "gate/pages.h"

static uint64_t area_of(ag_page page)
{
    return (uint64_t)page.width * page.height;
}

void ag_pages_init(ag_pages *pages, ag_heap *heap)
{
    *pages =
        (ag_pages){.heap = heap, .grid_blocks = {.heap = heap, .item_size = AG_GRID_BLOCK_BYTES}};
}

void ag_pages_release(ag_pages *pages)
{
    for (uint32_t row = 1; row <= pages->last_row; row++)
        ag_grid_release(&pages->rows[row].grid, pages->heap);
    ag_free(pages->heap, pages->rows, pages->capacity * sizeof *pages->rows);
    ag_slab_release(&pages->grid_blocks);
}

uint32_t ag_pages_next(const ag_pages *pages, uint32_t width, uint32_t height, ag_page *page)
{
    /* The last id is the scratch page's. */
    if (pages->count == AG_MAX_PAGES || pages->last_id == UINT32_MAX - 1)
        return 0;
    *page = (ag_page){pages->last_id + 1, pages->last_row, width, height};
    uint32_t best = pages->last_row + 1;
    for (uint32_t row = 1; pages->count < pages->last_row && row <= pages->last_row; row++) {
        if (!pages->rows[row].page.id && pages->rows[row].page.index < page->index) {
            page->index = pages->rows[row].page.index;
            best = row;
        }
    }
    return best;
}

static void list_as_open(ag_pages *pages, uint32_t row)
{
    uint16_t *bucket = &pages->open_by_id[pages->rows[row].page.id % AG_PAGE_BUCKETS];
    pages->rows[row].next = *bucket;
    *bucket = (uint16_t)row;
}

static void unlist(ag_pages *pages, uint32_t row)
{
    AG_ASSERT(ag_pages_find(pages, pages->rows[row].page.id) == row);
    uint16_t *link = &pages->open_by_id[pages->rows[row].page.id % AG_PAGE_BUCKETS];
    while (*link != row)
        link = &pages->rows[*link].next;
    *link = pages->rows[row].next;
}

ag_status ag_pages_open(ag_pages *pages, uint32_t row, ag_page page)
{
    ag_gate_page opened = {.page = page};
    if (!AG_GROW(pages->heap, pages->rows, pages->capacity, row + 1) ||
        !ag_grid_init(&opened.grid, pages->heap, page.width, page.height))
        return AG_OUT_OF_MEMORY;
    pages->rows[row] = opened;
    list_as_open(pages, row);
    pages->last_row = AG_MAX(pages->last_row, row);
    pages->last_id = page.id;
    pages->count++;
    pages->area += area_of(page);
    return AG_OK;
}

/* A snapshot shows a page only through its regions, so one without any can be seen by nobody. */
void ag_pages_return_if_done(ag_pages *pages, uint32_t row)
{
    ag_gate_page *page = &pages->rows[row];
    if (!page->closed || page->regions)
        return;
    page->next = pages->first_returned;
    pages->first_returned = (uint16_t)row;
}

void ag_pages_close(ag_pages *pages, uint32_t row)
{
    unlist(pages, row);
    pages->rows[row].closed = true;
    ag_pages_return_if_done(pages, row);
}

bool ag_pages_take(ag_pages *pages, ag_freed *freed)
{
    if (!pages->first_returned)
        return false;
    ag_gate_page *page = &pages->rows[pages->first_returned];
    AG_ASSERT(page->closed && !page->regions);
    pages->first_returned = page->next;
    *freed = (ag_freed){.page = page->page};
    pages->count--;
    pages->area -= area_of(page->page);
    ag_grid_release(&page->grid, pages->heap);
    page->page.id = 0;
    return true;
}

bool ag_pages_fits_within(const ag_pages *pages, uint32_t row, ag_page size)
{
    const ag_grid *grid = &pages->rows[row].grid;
    uint32_t width = pages->rows[row].page.width, height = pages->rows[row].page.height;
    ag_box right = ag_box_of((ag_rect){size.width, 0, width - size.width, height});
    ag_box below = ag_box_of((ag_rect){0, size.height, width, height - size.height});
    return (size.width >= width || !ag_grid_overlaps(grid, &pages->grid_blocks, right)) &&
           (size.height >= height || !ag_grid_overlaps(grid, &pages->grid_blocks, below));
}

void ag_pages_swap(ag_pages *pages, uint32_t row, uint32_t empty_row)
{
    unlist(pages, row);
    unlist(pages, empty_row);
    ag_gate_page old = pages->rows[row], fresh = pages->rows[empty_row];
    AG_ASSERT(!fresh.regions);
    ag_grid_hand_over(&fresh.grid, &old.grid);
    ag_grid_release(&old.grid, pages->heap);
    fresh.regions = old.regions;
    old.regions = 0;
    pages->rows[row] = fresh;
    pages->rows[empty_row] = old;
    list_as_open(pages, row);
    list_as_open(pages, empty_row);
}

const char *ag_pages_validate(const ag_pages *pages, size_t *regions, uint64_t *taken_area)
{
    bool index_is_used[AG_MAX_PAGES] = {false};
    uint64_t area = 0;
    size_t count = 0, returned = 0, blocks = 0, blocks_taken;
    *regions = *taken_area = 0;
    for (uint32_t row = 1; row <= pages->last_row; row++) {
        const ag_gate_page *at = &pages->rows[row];
        AG_VERIFY(at->page.index < pages->last_row && !index_is_used[at->page.index]);
        index_is_used[at->page.index] = true;
        AG_VERIFY(at->page.id || !at->regions);
        if (!at->page.id)
            continue;
        AG_VERIFY(ag_pages_find(pages, at->page.id) == (at->closed ? 0 : row));
        AG_VERIFY_PART(ag_grid_validate(&at->grid, &pages->grid_blocks, taken_area, &blocks));
        count++;
        area += area_of(at->page);
        returned += at->closed && !at->regions;
        *regions += at->regions;
    }
    for (uint32_t row = pages->first_returned; row; row = pages->rows[row].next, returned--)
        AG_VERIFY(returned && pages->rows[row].closed && !pages->rows[row].regions);
    AG_VERIFY(!returned && count == pages->count && area == pages->area);
    AG_VERIFY_PART(ag_slab_validate(&pages->grid_blocks, &blocks_taken));
    AG_VERIFY(blocks == blocks_taken);
    return NULL;
}
