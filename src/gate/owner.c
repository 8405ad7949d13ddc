/* The smaller calls of owner.h. */
#include "gate/state.h"

void ag_gate_watch_regions(ag_gate *gate, ag_region_watcher watcher)
{
    gate->watcher = watcher;
}

ag_mapping *ag_gate_own_mapping(ag_gate *gate)
{
    return &gate->mapping;
}

bool ag_gate_inspect(const ag_gate *gate, uint32_t slot, ag_placement *placement)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    const ag_record *record = slot < newest->slot_count ? ag_record_of(newest, slot) : NULL;
    if (!record || !record->page_row)
        return false;
    ag_gate_slot own = ag_slots_read(&gate->slots, slot);
    const ag_region *tracked = own.is_tracked ? ag_region_at(&gate->regions, own.region) : NULL;
    *placement = (ag_placement){.sprite = ag_sprite_in(newest, slot),
                                .page = gate->regions.pages.rows[record->page_row].page,
                                .region = ag_rect_of(record->region),
                                .tag = tracked ? tracked->tag : own.tag,
                                .born = ag_slot_born(ag_leaf_of(newest, slot), slot),
                                .written = !tracked || !tracked->copy_in,
                                .pending = (ag_entry_kind)own.pending};
    return true;
}

ag_gate_areas ag_gate_get_areas(const ag_gate *gate)
{
    const uint64_t *area = gate->regions.area;
    return (ag_gate_areas){area[AG_REGION_LIVE], area[AG_REGION_RESERVED],
                           area[AG_REGION_RETIRED] + area[AG_REGION_UNSEEN] +
                               area[AG_REGION_RETURNED]};
}

uint32_t ag_gate_live_regions(const ag_gate *gate)
{
    return gate->live_regions;
}

void ag_gate_discard_page(ag_gate *gate, uint32_t page_id)
{
    ag_freed freed = {0};
    ag_gate_close_page(gate, page_id);
    ag_pages_take(&gate->regions.pages, &freed);
    AG_ASSERT(freed.page.id == page_id);
}

void ag_gate_drop_sprite(ag_gate *gate, ag_sprite sprite)
{
    ag_handles_kill(&gate->mapping.handles, sprite);
    ag_handles_recycle(&gate->mapping.handles, sprite);
}

ag_status ag_gate_hide_all(ag_gate *gate)
{
    if (!gate->visible_sprites)
        return AG_OK;
    ag_ticket_state *ticket;
    ag_status status = ag_gate_prepare_to_hide_all(gate, &ticket);
    if (status != AG_OK)
        return status;
    ag_gate_publish(gate, ticket);
    ag_tickets_discard(&gate->tickets, ticket);
    return AG_OK;
}
