/* Turning a ticket's lines into the next snapshot. Nothing here can fail. */
#include "gate/state.h"

/* The newest snapshot is the last that shows the slot's region. */
static void retire_region(ag_gate *gate, ag_gate_slot *slot)
{
    if (!slot->region)
        return;
    ag_snapshot *last = ag_mapping_newest(&gate->mapping);
    ag_region *region = ag_region_at(&gate->regions, slot->region);
    ag_region_set_state(&gate->regions, region, AG_REGION_RETIRED);
    region->next = last->dead_regions;
    last->dead_regions = slot->region;
}

static void show_region(ag_gate *gate, ag_record *record, ag_region_id id, uint64_t epoch)
{
    ag_region *region = ag_region_at(&gate->regions, id);
    ag_region_set_state(&gate->regions, region, AG_REGION_LIVE);
    region->born = epoch;
    record->page_row = (uint16_t)(region->page + 1);
    record->region = region->box;
}

static void apply(ag_gate *gate, ag_snapshot *draft, const ag_line *line)
{
    ag_gate_slot *slot = ag_gate_slot_of(gate, line->sprite);
    ag_record *record = ag_mapping_edit(&gate->mapping, draft, AG_SPRITE_SLOT(line->sprite));
    retire_region(gate, slot);
    *slot = (ag_gate_slot){.region = line->destination};
    if (line->kind == AG_ENTRY_MOVE) {
        ag_box from = record->region;
        show_region(gate, record, line->destination, draft->epoch);
        record->rect.x = (uint16_t)(record->rect.x - from.x + record->region.x);
        record->rect.y = (uint16_t)(record->rect.y - from.y + record->region.y);
        return;
    }
    bool visible = line->kind == AG_ENTRY_UPLOAD;
    gate->visible_sprites += (uint32_t)visible - (uint32_t)ag_record_is_visible(record);
    *record = (ag_record){.stamp = ag_sprite_generation(line->sprite) << 1 | visible,
                          .levels = line->levels,
                          .flags = line->flags,
                          .rect = line->rect,
                          .user_data = line->user_data};
    if (line->destination)
        show_region(gate, record, line->destination, draft->epoch);
    /* Before the swap, or a reader of the new snapshot could take it for pending. */
    if (line->kind == AG_ENTRY_REMOVE)
        ag_handles_kill(&gate->mapping.handles, line->sprite);
}

static void tell_watcher(const ag_gate *gate, ag_region_id retired)
{
    while (retired) {
        const ag_region *region = ag_region_at(&gate->regions, retired);
        gate->watcher.retired(gate->watcher.user, region->tag);
        retired = region->next;
    }
}

void ag_gate_publish(ag_gate *gate, const ag_ticket_state *ticket)
{
    const ag_snapshot *replaced = ag_mapping_newest(&gate->mapping);
    ag_snapshot *draft = ag_mapping_draft(&gate->mapping, &ticket->need);
    uint32_t removes = 0;
    for (const ag_line *line = ticket->lines; line < ticket->lines + ticket->count; line++) {
        if (line->withdrawn)
            continue;
        apply(gate, draft, line);
        removes += line->kind == AG_ENTRY_REMOVE;
    }
    ag_mapping_publish(&gate->mapping, draft);
    ag_mapping_withdraw(&gate->mapping, &ticket->need);
    if (gate->watcher.retired)
        tell_watcher(gate, replaced->dead_regions);
    /* After the swap, since it takes a lock. */
    for (const ag_line *line = ticket->lines; removes; line++) {
        if (line->kind == AG_ENTRY_REMOVE) {
            ag_handles_recycle(&gate->mapping.handles, line->sprite);
            removes--;
        }
    }
}
