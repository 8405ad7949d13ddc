/* A stack of grids whose cells double in size. A region is listed once: on the finest level whose
 * cells are as large as it is, in the cell that has its first corner. So a query reaches at most
 * one cell further up and to the left on each level, and inserting allocates nothing. */
#include "gate/grid.h"

#include <string.h>

enum { FINEST_CELL_SHIFT = 5 };

_Static_assert(1u << (FINEST_CELL_SHIFT + AG_GRID_LEVELS - 1) == AG_MAX_PAGE_SIDE,
               "the coarsest cell holds any region");

bool ag_grid_init(ag_gate_page *page, ag_heap *heap)
{
    page->cell_count = 0;
    for (uint32_t level = 0; level < AG_GRID_LEVELS; level++) {
        uint32_t side = 1u << (FINEST_CELL_SHIFT + level);
        uint32_t columns = ag_divide_up(page->page.width, side);
        page->levels[level] = (ag_grid_level){.first_cell = page->cell_count, .columns = columns};
        page->cell_count += columns * ag_divide_up(page->page.height, side);
    }
    page->cells = ag_alloc_zeroed(heap, page->cell_count * sizeof *page->cells);
    return page->cells != NULL;
}

void ag_grid_release(ag_gate_page *page, ag_heap *heap)
{
    ag_free(heap, page->cells, page->cell_count * sizeof *page->cells);
    page->cells = NULL;
}

void ag_grid_copy(ag_gate_page *to, const ag_gate_page *from)
{
    uint32_t height = AG_MIN(to->page.height, from->page.height);
    for (uint32_t level = 0; level < AG_GRID_LEVELS; level++) {
        const ag_grid_level *source = &from->levels[level];
        ag_grid_level *grid = &to->levels[level];
        grid->widest = source->widest;
        grid->tallest = source->tallest;
        uint32_t rows = grid->widest ? ag_divide_up(height, 1u << (FINEST_CELL_SHIFT + level)) : 0;
        for (uint32_t row = 0; row < rows; row++)
            memcpy(&to->cells[grid->first_cell + row * grid->columns],
                   &from->cells[source->first_cell + row * source->columns],
                   AG_MIN(grid->columns, source->columns) * sizeof *to->cells);
    }
}

static uint32_t level_for(ag_box box)
{
    uint32_t level = 0;
    while (AG_MAX(box.width, box.height) > 1 << (FINEST_CELL_SHIFT + level))
        level++;
    return level;
}

static ag_region_id *cell_for(const ag_gate_page *page, ag_box box)
{
    uint32_t level = level_for(box), shift = FINEST_CELL_SHIFT + level;
    const ag_grid_level *grid = &page->levels[level];
    return &page->cells[grid->first_cell + (box.y >> shift) * grid->columns + (box.x >> shift)];
}

static bool cell_overlaps(const ag_regions *regions, ag_region_id id, ag_box box)
{
    while (id) {
        const ag_region *region = ag_region_at(regions, id);
        if (ag_box_overlap(region->box, box))
            return true;
        id = region->next_in_cell;
    }
    return false;
}

static uint32_t reach_back(uint32_t from, uint32_t length)
{
    return from >= length ? from - length + 1 : 0;
}

bool ag_grid_overlaps(const ag_regions *regions, const ag_gate_page *page, ag_box box)
{
    for (uint32_t level = 0; level < AG_GRID_LEVELS; level++) {
        const ag_grid_level *grid = &page->levels[level];
        if (!grid->widest)
            continue;
        uint32_t shift = FINEST_CELL_SHIFT + level;
        uint32_t left = reach_back(box.x, grid->widest) >> shift;
        uint32_t right = (box.x + box.width - 1u) >> shift;
        uint32_t bottom = (box.y + box.height - 1u) >> shift;
        for (uint32_t row = reach_back(box.y, grid->tallest) >> shift; row <= bottom; row++) {
            const ag_region_id *cells = &page->cells[grid->first_cell + row * grid->columns];
            for (uint32_t column = left; column <= right; column++)
                if (cell_overlaps(regions, cells[column], box))
                    return true;
        }
    }
    return false;
}

void ag_grid_insert(const ag_regions *regions, ag_gate_page *page, ag_region_id id)
{
    ag_region *region = ag_region_at(regions, id);
    ag_grid_level *grid = &page->levels[level_for(region->box)];
    grid->widest = AG_MAX(grid->widest, region->box.width);
    grid->tallest = AG_MAX(grid->tallest, region->box.height);
    ag_region_id *cell = cell_for(page, region->box);
    region->next_in_cell = *cell;
    *cell = id;
}

void ag_grid_remove(const ag_regions *regions, ag_gate_page *page, ag_region_id id)
{
    const ag_region *region = ag_region_at(regions, id);
    ag_region_id *link = cell_for(page, region->box);
    while (*link != id)
        link = &ag_region_at(regions, *link)->next_in_cell;
    *link = region->next_in_cell;
}
