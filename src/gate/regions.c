#include "gate/regions.h"

/* Prefetching pays only once the grids have outgrown the nearer caches. */
enum { CACHED_GRID_CHUNKS = 512, PREFETCH_GROUP = 32, PREFETCH_DEPTH = 4 };

void ag_regions_init(ag_regions *regions, ag_heap *heap)
{
    *regions = (ag_regions){.tracked = {.heap = heap, .item_size = sizeof(ag_region)}};
    ag_pages_init(&regions->pages, heap);
}

void ag_regions_release(ag_regions *regions)
{
    ag_pages_release(&regions->pages);
    ag_slab_release(&regions->tracked);
}

ag_status ag_regions_reserve(ag_regions *regions, uint32_t page_row, ag_box box, uint32_t tag,
                             ag_region_id *id)
{
    ag_gate_page *page = &regions->pages.rows[page_row];
    ag_status status = ag_grid_insert(&page->grid, &regions->pages.grid_blocks, box);
    if (status != AG_OK)
        return status;
    *id = ag_regions_track(regions, (ag_region){.box = box,
                                                .tag = tag,
                                                .page_row = (uint16_t)page_row,
                                                .state = AG_REGION_RESERVED});
    if (!*id) {
        ag_grid_remove(&page->grid, &regions->pages.grid_blocks, box);
        return AG_OUT_OF_MEMORY;
    }
    regions->area[AG_REGION_RESERVED] += ag_box_area(box);
    page->regions++;
    return AG_OK;
}

void ag_regions_free(ag_regions *regions, ag_region_id id)
{
    const ag_region *region = ag_region_at(regions, id);
    ag_gate_page *page = ag_region_page(regions, region);
    AG_ASSERT(page->regions && !ag_region_has_copies(region));
    if (region->box.width)
        ag_grid_remove(&page->grid, &regions->pages.grid_blocks, region->box);
    regions->area[region->state] -= ag_box_area(region->box);
    if (!--page->regions)
        ag_pages_return_if_done(&regions->pages, region->page_row);
    ag_regions_untrack(regions, id);
}

void ag_regions_abandon(ag_regions *regions, ag_region_id id)
{
    ag_region *region = ag_region_at(regions, id);
    ag_region_set_state(regions, region, AG_REGION_UNSEEN);
    if (region->box.width)
        ag_regions_return_if_idle(regions, id);
    else
        ag_regions_free(regions, id);
}

void ag_regions_return_if_idle(ag_regions *regions, ag_region_id id)
{
    ag_region *region = ag_region_at(regions, id);
    if (region->state != AG_REGION_UNSEEN || ag_region_has_copies(region))
        return;
    ag_region_set_state(regions, region, AG_REGION_RETURNED);
    region->next = regions->first_returned;
    regions->first_returned = id;
}

/* Walks the chains of the next few regions side by side, so that their cache misses overlap. */
static void prefetch_returned(const ag_regions *regions, size_t count)
{
    for (uint32_t depth = 0; depth < PREFETCH_DEPTH; depth++) {
        ag_region_id id = regions->first_returned;
        for (size_t at = 0; id && at < count; at++) {
            const ag_region *region = ag_region_at(regions, id);
            ag_grid_prefetch(&ag_region_page(regions, region)->grid, &regions->pages.grid_blocks,
                             region->box, depth);
            id = region->next;
        }
    }
}

size_t ag_regions_take(ag_regions *regions, ag_freed *freed, size_t capacity)
{
    size_t count = 0;
    for (; count < capacity && regions->first_returned; count++) {
        if (count % PREFETCH_GROUP == 0 &&
            regions->pages.grid_blocks.last_chunk > CACHED_GRID_CHUNKS)
            prefetch_returned(regions, AG_MIN(capacity - count, PREFETCH_GROUP));
        ag_region_id id = regions->first_returned;
        const ag_region *region = ag_region_at(regions, id);
        freed[count] = (ag_freed){.page = ag_region_page(regions, region)->page,
                                  .region = ag_rect_of(region->box),
                                  .tag = region->tag};
        regions->first_returned = region->next;
        ag_regions_free(regions, id);
    }
    while (count < capacity && ag_pages_take(&regions->pages, &freed[count]))
        count++;
    return count;
}
