#include "gate/state.h"

void ag_gate_watch_regions(ag_gate *gate, ag_region_watcher watcher)
{
    gate->watcher = watcher;
}

ag_mapping *ag_gate_own_mapping(ag_gate *gate)
{
    return &gate->mapping;
}

static ag_sprite sprite_in(const ag_snapshot *snapshot, uint32_t slot)
{
    return ag_sprite_from(snapshot->tag_bits, ag_record_of(snapshot, slot)->stamp >> 1, slot);
}

bool ag_gate_inspect(const ag_gate *gate, uint32_t slot, ag_placement *placement)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    if (slot >= newest->slot_count)
        return false;
    ag_sprite sprite = sprite_in(newest, slot);
    ag_region_id id = ag_gate_slot_of(gate, sprite)->region;
    if (!id)
        return false;
    const ag_region *region = ag_region_at(&gate->regions, id);
    ag_ticket_state *ticket;
    const ag_line *line = ag_gate_pending_line(gate, sprite, &ticket);
    *placement = (ag_placement){.sprite = sprite,
                                .page = gate->regions.pages[region->page].page,
                                .region = ag_rect_of(region->box),
                                .tag = region->tag,
                                .born = region->born,
                                .written = !region->copy_in,
                                .pending = line ? (ag_entry_kind)line->kind : 0};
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
    ag_freed freed;
    ag_gate_close_page(gate, page_id);
    ag_regions_take_page(&gate->regions, &freed);
}

void ag_gate_withdraw_move(ag_gate *gate, ag_sprite sprite)
{
    if (AG_SPRITE_SLOT(sprite) >= ag_chunks_count(&gate->slots))
        return;
    ag_ticket_state *ticket;
    ag_line *line = ag_gate_pending_line(gate, sprite, &ticket);
    if (line && line->kind == AG_ENTRY_MOVE)
        ag_gate_withdraw_line(gate, ticket, line);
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
    ag_ticket_state *lines = ag_tickets_prepare(&gate->tickets, gate->visible_sprites);
    if (!lines)
        return AG_OUT_OF_MEMORY;
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    for (uint32_t slot = 0; slot < newest->slot_count; slot++) {
        const ag_record *record = ag_record_of(newest, slot);
        if (!ag_record_is_visible(record))
            continue;
        ag_line *line = ag_ticket_add_line(lines, sprite_in(newest, slot));
        line->kind = AG_LINE_HIDE;
        line->user_data = record->user_data;
        ag_commit_need_slot(&lines->need, slot);
    }
    ag_status status = ag_mapping_reserve(&gate->mapping, &lines->need);
    if (status == AG_OK)
        ag_gate_publish(gate, lines);
    ag_tickets_discard(&gate->tickets, lines);
    return status;
}
