/* A gate's own life, its pages, handles and statistics. */
#include "base/desc.h"
#include "gate/state.h"

ag_status ag_gate_create(const ag_gate_desc *desc, ag_gate **gate)
{
    ag_gate_desc known;
    if (!gate)
        return AG_BAD_ARGUMENT;
    *gate = NULL;
    if (!ag_desc_read(&known, sizeof known, desc))
        return AG_BAD_ARGUMENT;
    ag_logger logger = ag_logger_from(known.logger);
    if (known.flags)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT, "unknown gate flags %#x", known.flags);
    void *memory;
    ag_status status = ag_alloc_with_heap(known.allocator, sizeof(ag_gate), &memory);
    if (status != AG_OK)
        return status;
    ag_gate *made = memory;
    made->logger = logger;
    made->slots.heap = made->tickets.heap = &made->heap;
    ag_regions_init(&made->regions, &made->heap);
    status = ag_mapping_init(&made->mapping, &made->heap, &made->logger);
    if (status == AG_OK)
        *gate = made;
    else
        ag_free_with_heap(made, sizeof *made);
    return status;
}

static ag_status await_readers(const ag_gate *gate)
{
    if (ag_rcu_inside())
        return AG_REFUSE(&gate->logger, AG_WOULD_DEADLOCK, "cannot wait inside a read section");
    /* Counted before, so as not to wait in vain, and after, for an acquire that was under way. */
    if (!ag_mapping_take_census(&gate->mapping).held) {
        ag_rcu_synchronize();
        if (!ag_mapping_take_census(&gate->mapping).held)
            return AG_OK;
    }
    return AG_REFUSE(&gate->logger, AG_BUSY, "a snapshot is still held");
}

void ag_gate_free(ag_gate *gate)
{
    ag_gate_scrap_draft(gate);
    ag_tickets_release(&gate->tickets);
    ag_regions_release(&gate->regions);
    ag_mapping_release(&gate->mapping);
    ag_slots_release(&gate->slots);
    ag_free_with_heap(gate, sizeof *gate);
}

ag_status ag_gate_destroy(ag_gate *gate)
{
    ag_status status = gate ? await_readers(gate) : AG_OK;
    if (gate && status == AG_OK)
        ag_gate_free(gate);
    return status;
}

const ag_mapping *ag_gate_mapping(const ag_gate *gate)
{
    return &gate->mapping;
}

ag_status ag_gate_open_page(ag_gate *gate, uint32_t width, uint32_t height, ag_page *page)
{
    if (!gate || !page)
        return AG_BAD_ARGUMENT;
    if (!width || !height)
        return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "a page of %ux%u is empty", width, height);
    if (width > AG_MAX_PAGE_SIDE || height > AG_MAX_PAGE_SIDE)
        return AG_REFUSE(&gate->logger, AG_LIMIT, "a page of %ux%u is past AG_MAX_PAGE_SIDE", width,
                         height);
    ag_page next;
    uint32_t row = ag_pages_next(&gate->regions.pages, width, height, &next);
    if (!row)
        return AG_REFUSE(&gate->logger, AG_LIMIT, "no more pages can be opened");
    ag_status status = ag_mapping_describe_page(&gate->mapping, row, next);
    if (status == AG_OK)
        status = ag_pages_open(&gate->regions.pages, row, next);
    if (status == AG_OK)
        *page = next;
    return status;
}

ag_status ag_gate_close_page(ag_gate *gate, uint32_t page_id)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    uint32_t row = ag_pages_find(&gate->regions.pages, page_id);
    if (!row)
        return AG_REFUSE(&gate->logger, AG_STALE_HANDLE, "page %u is not open", page_id);
    ag_pages_close(&gate->regions.pages, row);
    return AG_OK;
}

/* The old page ends up in `spare_row`. If a snapshot has shown it, one retired region keeps it. */
static ag_status replace_page(ag_gate *gate, uint32_t row, uint32_t spare_row)
{
    ag_pages *pages = &gate->regions.pages;
    ag_snapshot *last = ag_mapping_newest(&gate->mapping);
    uint64_t first_shown = pages->rows[row].first_shown;
    ag_region_id whole_page =
        ag_regions_track(&gate->regions, (ag_region){.born = first_shown,
                                                     .page_row = (uint16_t)spare_row,
                                                     .state = AG_REGION_RETIRED});
    if (!whole_page)
        return AG_OUT_OF_MEMORY;
    if (ag_mapping_replace_page(&gate->mapping, row, pages->rows[spare_row].page) != AG_OK) {
        ag_regions_untrack(&gate->regions, whole_page);
        return AG_OUT_OF_MEMORY;
    }
    ag_gate_scrap_draft(gate);
    ag_pages_swap(pages, row, spare_row);
    pages->rows[row].first_shown = first_shown ? last->epoch + 1 : 0;
    pages->rows[spare_row].regions = 1;
    ag_pages_close(pages, spare_row);
    if (first_shown)
        last->dead_regions = whole_page;
    else
        ag_regions_abandon(&gate->regions, whole_page);
    return AG_OK;
}

ag_status ag_gate_replace_page(ag_gate *gate, uint32_t old_id, uint32_t new_id)
{
    const ag_pages *pages = &gate->regions.pages;
    uint32_t old_row = ag_pages_find(pages, old_id), new_row = ag_pages_find(pages, new_id);
    if (!old_row || !new_row)
        return AG_REFUSE(&gate->logger, AG_STALE_HANDLE, "page %u is not open",
                         old_row ? new_id : old_id);
    if (new_row == old_row || pages->rows[new_row].regions)
        return AG_REFUSE(&gate->logger, AG_OVERLAP, "page %u is not another, empty page", new_id);
    if (!ag_pages_fits_within(pages, old_row, pages->rows[new_row].page))
        return AG_REFUSE(&gate->logger, AG_BAD_RECT, "a region of page %u lies outside page %u",
                         old_id, new_id);
    return replace_page(gate, old_row, new_row);
}

ag_status ag_gate_make_sprite(ag_gate *gate, ag_sprite *sprite)
{
    return gate && sprite ? ag_handles_make(&gate->mapping.handles, sprite) : AG_BAD_ARGUMENT;
}

ag_status ag_gate_get_stats(const ag_gate *gate, ag_gate_stats *stats)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    const uint64_t *area = gate->regions.area;
    ag_mapping_census census = ag_mapping_take_census(&gate->mapping);
    ag_gate_stats known = {
        .pages = gate->regions.pages.count,
        .sprites = gate->visible_sprites,
        .pending_tickets = gate->pending_tickets,
        .epoch = ag_mapping_newest(&gate->mapping)->epoch,
        .generation = gate->committed_generation,
        .total_area = gate->regions.pages.area,
        .live_area = area[AG_REGION_LIVE],
        .reserved_area = area[AG_REGION_RESERVED] + area[AG_REGION_UNSEEN],
        .waiting_area = area[AG_REGION_RETIRED] + area[AG_REGION_RETURNED],
        .held_snapshots = census.held,
        .retired_bytes = census.retired_bytes,
        .memory_bytes = ag_heap_bytes(&gate->heap),
    };
    known.free_area = known.total_area - known.live_area - known.reserved_area - known.waiting_area;
    if (!ag_desc_write(stats, &known, sizeof known))
        return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "the statistics' struct_size is not set");
    return AG_OK;
}
