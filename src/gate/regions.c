#include "gate/regions.h"

#include "gate/grid.h"

void ag_regions_release(ag_regions *regions)
{
    for (size_t index = 0; index < regions->page_capacity; index++)
        ag_grid_release(&regions->pages[index], regions->heap);
    ag_free(regions->heap, regions->pages, regions->page_capacity * sizeof *regions->pages);
    ag_chunks_release(&regions->table, regions->heap, sizeof(ag_region));
}

ag_status ag_regions_next_page(const ag_regions *regions, uint32_t width, uint32_t height,
                               ag_page *page, uint32_t *entry)
{
    /* The last id is the scratch page's. */
    if (regions->page_count == AG_MAX_PAGES || regions->last_page_id == UINT32_MAX - 1)
        return AG_LIMIT;
    uint32_t index = *entry = regions->page_entries;
    for (uint32_t at = 0; at < regions->page_entries; at++) {
        if (!regions->pages[at].page.id && regions->pages[at].page.index < index) {
            index = regions->pages[at].page.index;
            *entry = at;
        }
    }
    *page = (ag_page){regions->last_page_id + 1, index, width, height};
    return AG_OK;
}

static void list_by_id(ag_regions *regions, ag_gate_page *page)
{
    uint16_t *bucket = &regions->pages_by_id[page->page.id % AG_PAGE_BUCKETS];
    page->next_by_id = *bucket;
    *bucket = (uint16_t)(ag_page_entry(regions, page) + 1);
}

static void unlist_by_id(ag_regions *regions, const ag_gate_page *page)
{
    uint16_t *link = &regions->pages_by_id[page->page.id % AG_PAGE_BUCKETS];
    while (*link != ag_page_entry(regions, page) + 1)
        link = &regions->pages[*link - 1].next_by_id;
    *link = page->next_by_id;
}

ag_status ag_regions_open_page(ag_regions *regions, ag_page page, uint32_t entry)
{
    ag_gate_page opened = {.page = page};
    if (!AG_GROW(regions->heap, regions->pages, regions->page_capacity, entry + 1) ||
        !ag_grid_init(&opened, regions->heap))
        return AG_OUT_OF_MEMORY;
    regions->pages[entry] = opened;
    list_by_id(regions, &regions->pages[entry]);
    regions->page_entries = AG_MAX(regions->page_entries, entry + 1);
    regions->last_page_id = page.id;
    regions->page_count++;
    regions->total_area += (uint64_t)page.width * page.height;
    return AG_OK;
}

ag_gate_page *ag_regions_find_page(const ag_regions *regions, uint32_t page_id)
{
    for (uint32_t at = regions->pages_by_id[page_id % AG_PAGE_BUCKETS]; at;
         at = regions->pages[at - 1].next_by_id)
        if (regions->pages[at - 1].page.id == page_id)
            return &regions->pages[at - 1];
    return NULL;
}

/* A snapshot shows a page only through its regions, so one without any can be seen by nobody. */
static void return_page_if_empty(ag_regions *regions, ag_gate_page *page)
{
    if (!page->closed || page->regions)
        return;
    page->next_returned = regions->first_returned_page;
    regions->first_returned_page = (uint16_t)(ag_page_entry(regions, page) + 1);
}

void ag_regions_close_page(ag_regions *regions, ag_gate_page *page)
{
    unlist_by_id(regions, page);
    page->closed = true;
    return_page_if_empty(regions, page);
}

bool ag_regions_make_spare(ag_regions *regions)
{
    return regions->first_spare || (regions->last_used < INT32_MAX &&
                                    ag_chunks_reserve(&regions->table, regions->heap,
                                                      regions->last_used + 2, sizeof(ag_region)));
}

static ag_region_id take_id(ag_regions *regions)
{
    ag_region_id id = regions->first_spare;
    if (!id)
        return ag_regions_make_spare(regions) ? ++regions->last_used : 0;
    regions->first_spare = ag_region_at(regions, id)->next;
    return id;
}

bool ag_regions_lie_within(const ag_regions *regions, const ag_gate_page *page, ag_page size)
{
    uint32_t width = page->page.width, height = page->page.height;
    ag_rect right = {size.width, 0, width - size.width, height};
    ag_rect below = {0, size.height, width, height - size.height};
    return (size.width >= width || !ag_grid_overlaps(regions, page, ag_box_of(right))) &&
           (size.height >= height || !ag_grid_overlaps(regions, page, ag_box_of(below)));
}

ag_region_id ag_regions_replace_page(ag_regions *regions, ag_gate_page *old, ag_gate_page *fresh)
{
    unlist_by_id(regions, old);
    unlist_by_id(regions, fresh);
    ag_grid_copy(fresh, old);
    ag_grid_release(old, regions->heap);
    ag_gate_page closed = {.page = old->page, .first_shown = old->first_shown, .closed = true};
    fresh->regions = old->regions;
    *old = *fresh;
    *fresh = closed;
    list_by_id(regions, old);
    if (!closed.first_shown) {
        return_page_if_empty(regions, fresh);
        return 0;
    }
    ag_region_id id = take_id(regions);
    *ag_region_at(regions, id) = (ag_region){.born = closed.first_shown,
                                             .page = ag_page_entry(regions, fresh),
                                             .state = AG_REGION_RETIRED};
    fresh->regions = 1;
    return id;
}

ag_status ag_regions_reserve(ag_regions *regions, ag_gate_page *page, ag_box box, uint32_t tag,
                             ag_region_id *id)
{
    if (ag_grid_overlaps(regions, page, box))
        return AG_OVERLAP;
    *id = take_id(regions);
    if (!*id)
        return AG_OUT_OF_MEMORY;
    *ag_region_at(regions, *id) = (ag_region){
        .box = box, .tag = tag, .page = ag_page_entry(regions, page), .state = AG_REGION_RESERVED};
    regions->area[AG_REGION_RESERVED] += (uint64_t)box.width * box.height;
    ag_grid_insert(regions, page, *id);
    page->regions++;
    return AG_OK;
}

void ag_regions_free(ag_regions *regions, ag_region_id id)
{
    ag_region *region = ag_region_at(regions, id);
    ag_gate_page *page = &regions->pages[region->page];
    if (region->box.width)
        ag_grid_remove(regions, page, id);
    regions->area[region->state] -= (uint64_t)region->box.width * region->box.height;
    region->next = regions->first_spare;
    regions->first_spare = id;
    page->regions--;
    return_page_if_empty(regions, page);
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
    if (region->state != AG_REGION_UNSEEN || region->copy_in || region->copies_out)
        return;
    ag_region_set_state(regions, region, AG_REGION_RETURNED);
    region->next = regions->first_returned;
    regions->first_returned = id;
}

bool ag_regions_take_region(ag_regions *regions, ag_freed *freed)
{
    ag_region_id id = regions->first_returned;
    if (!id)
        return false;
    const ag_region *region = ag_region_at(regions, id);
    *freed = (ag_freed){.page = regions->pages[region->page].page,
                        .region = ag_rect_of(region->box),
                        .tag = region->tag};
    regions->first_returned = region->next;
    ag_regions_free(regions, id);
    return true;
}

bool ag_regions_take_page(ag_regions *regions, ag_freed *freed)
{
    if (!regions->first_returned_page)
        return false;
    ag_gate_page *page = &regions->pages[regions->first_returned_page - 1];
    regions->first_returned_page = page->next_returned;
    *freed = (ag_freed){.page = page->page};
    regions->page_count--;
    regions->total_area -= (uint64_t)page->page.width * page->page.height;
    ag_grid_release(page, regions->heap);
    page->page.id = 0;
    return true;
}
