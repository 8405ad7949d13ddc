#include "cache/residents.h"

#include "mapping/mapping.h"
#include "mapping/tree.h"

#include <string.h>

bool ag_residents_start(ag_residents *residents, ag_heap *heap, ag_box page, uint32_t pages,
                        uint32_t indices, uint64_t frame)
{
    if (!AG_GROW(heap, residents->first_on_page, residents->page_capacity, indices))
        return false;
    memset(residents->first_on_page, 0, indices * sizeof *residents->first_on_page);
    residents->page_count = pages;
    residents->index_count = indices;
    residents->page = page;
    residents->frame = frame;
    residents->count = residents->next_slot = 0;
    residents->kept_area = 0;
    residents->has_young = residents->has_idle = false;
    return true;
}

static void list_slot(ag_residents *residents, const ag_uses *uses, const ag_snapshot *snapshot,
                      uint32_t slot)
{
    const ag_record *record = ag_record_of(snapshot, slot);
    if (!ag_record_is_visible(record) || !record->page_row)
        return;
    ag_sprite sprite;
    ag_use use = ag_uses_read_slot_in_section(uses, slot, &sprite);
    if (use & AG_USE_LEAVING || record->stamp >> 1 != ag_sprite_generation(sprite))
        return;
    if (record->region.width > residents->page.width ||
        record->region.height > residents->page.height)
        return;
    size_t page = AG_MIN(snapshot->pages[record->page_row].index, residents->index_count - 1);
    *ag_resident_at(residents, ++residents->count) =
        (ag_resident){use, record->region, slot, residents->first_on_page[page]};
    residents->first_on_page[page] = residents->count;
    if (ag_use_is_idle(use, residents->frame)) {
        residents->has_idle = true;
        return;
    }
    residents->kept_area += ag_rect_area(ag_rect_of(record->region));
    residents->has_young |= (use & AG_USE_EVICTABLE) != 0;
}

static void close_gaps(ag_residents *residents)
{
    size_t count = 0;
    for (size_t index = 0; index < residents->index_count; index++) {
        uint32_t first = residents->first_on_page[index];
        residents->first_on_page[index] = 0;
        if (first)
            residents->first_on_page[count++] = first;
    }
}

bool ag_residents_list(ag_residents *residents, ag_heap *heap, const ag_uses *uses,
                       const ag_mapping *mapping, uint32_t slots, bool is_owner)
{
    uint32_t all = ag_uses_slot_count(uses), first = AG_MIN(residents->next_slot, all);
    uint32_t end = first + AG_MIN(slots, all - first);
    /* Outside the section, since the host's allocator may be slow. */
    if (!ag_chunks_reserve(&residents->items, heap, residents->count + end - first,
                           sizeof(ag_resident)))
        return false;
    const ag_snapshot *snapshot = is_owner ? ag_mapping_newest(mapping) : ag_read_begin(mapping);
    all = AG_MIN(all, snapshot->slot_count);
    for (uint32_t slot = first; slot < AG_MIN(end, all); slot++)
        list_slot(residents, uses, snapshot, slot);
    if (!is_owner)
        ag_read_end(snapshot);
    residents->next_slot = end < all ? end : 0;
    if (!residents->next_slot && residents->index_count > residents->page_count)
        close_gaps(residents);
    return true;
}

void ag_residents_release(ag_residents *residents, ag_heap *heap)
{
    ag_chunks_release(&residents->items, heap, sizeof(ag_resident));
    ag_free(heap, residents->first_on_page,
            residents->page_capacity * sizeof *residents->first_on_page);
    *residents = (ag_residents){.first_on_page = NULL};
}
