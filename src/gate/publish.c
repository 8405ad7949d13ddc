/* Turning a ticket's entries into the next snapshot. Nothing here can fail.
 *
 * Copying the tree's paths is most of a commit, and after a wait for copies the caches are cold. So
 * one ticket at a time has its snapshot drafted ahead, when it begins. If no other commit overtakes
 * it and no entry is withdrawn, its commit is a swap, and the books are kept after that. */
#include "gate/state.h"

static void show_region(const ag_gate *gate, ag_record *record, ag_region_id id)
{
    const ag_region *region = ag_region_at(&gate->regions, id);
    record->page_row = region->page_row;
    record->region = region->box;
}

static void write_record(const ag_gate *gate, ag_record *record, const ag_ticket_entry *entry)
{
    if (entry->kind == AG_ENTRY_MOVE) {
        ag_box from = record->region;
        show_region(gate, record, entry->destination);
        record->rect.x = (uint16_t)(record->rect.x - from.x + record->region.x);
        record->rect.y = (uint16_t)(record->rect.y - from.y + record->region.y);
        return;
    }
    bool visible = entry->kind == AG_ENTRY_UPLOAD;
    *record = (ag_record){.stamp = ag_sprite_generation(entry->sprite) << 1 | visible,
                          .levels = entry->levels,
                          .flags = entry->flags,
                          .rect = entry->rect,
                          .user_data = entry->user_data};
    if (entry->destination)
        show_region(gate, record, entry->destination);
}

static ag_ticket_draft draft_entries(ag_gate *gate, ag_ticket_state *ticket)
{
    ag_ticket_draft draft = {.ticket = ticket,
                             .next = ag_mapping_draft(&gate->mapping, &ticket->need)};
    AG_EACH_ENTRY(entry, ticket) {
        if (entry->withdrawn)
            continue;
        bool removes = entry->kind == AG_ENTRY_REMOVE;
        ag_record *record =
            ag_mapping_edit(&gate->mapping, &draft.next, AG_SPRITE_SLOT(entry->sprite), !removes);
        draft.sprites_gained -= ag_record_is_visible(record);
        write_record(gate, record, entry);
        draft.sprites_gained += ag_record_is_visible(record);
        draft.removes |= removes;
    }
    return draft;
}

void ag_gate_draft_ahead(ag_gate *gate, ag_ticket_state *ticket)
{
    if (!gate->ahead.ticket)
        gate->ahead = draft_entries(gate, ticket);
}

void ag_gate_scrap_draft(ag_gate *gate)
{
    if (gate->ahead.ticket)
        ag_mapping_scrap(&gate->mapping, &gate->ahead.next);
    gate->ahead.ticket = NULL;
}

/* `last` is the last snapshot that shows the sprite's old region. */
static void change_region(ag_gate *gate, const ag_ticket_entry *entry, ag_snapshot *last)
{
    ag_gate_slot *slot = ag_gate_slot_of(gate, entry->sprite);
    gate->live_regions += (uint32_t)(entry->destination != 0) - slot->is_tracked;
    if (slot->is_tracked) {
        ag_region *old = ag_region_at(&gate->regions, slot->region);
        ag_region_set_state(&gate->regions, old, AG_REGION_RETIRED);
        old->next = last->dead_regions;
        last->dead_regions = slot->region;
    }
    if (!entry->destination) {
        *slot = (ag_gate_slot){0};
        return;
    }
    ag_region *shown = ag_region_at(&gate->regions, entry->destination);
    ag_region_set_state(&gate->regions, shown, AG_REGION_LIVE);
    shown->born = last->epoch + 1;
    ag_gate_page *page = ag_region_page(&gate->regions, shown);
    page->first_shown = AG_OR(page->first_shown, shown->born);
    if (shown->copy_in) {
        *slot = (ag_gate_slot){.region = entry->destination, .is_tracked = true};
    } else {
        *slot = (ag_gate_slot){.tag = shown->tag};
        ag_regions_untrack(&gate->regions, entry->destination);
    }
}

static void tell_watcher(const ag_gate *gate, ag_region_id retired)
{
    while (retired) {
        const ag_region *region = ag_region_at(&gate->regions, retired);
        gate->watcher.retired(gate->watcher.user, region->tag);
        retired = region->next;
    }
}

static void kill_removed(ag_handles *handles, ag_ticket_state *ticket)
{
    AG_EACH_ENTRY(entry, ticket)
        if (entry->kind == AG_ENTRY_REMOVE)
            ag_handles_kill(handles, entry->sprite);
}

static void recycle_removed(ag_handles *handles, const ag_ticket_state *ticket)
{
    enum { AT_ONCE = 256 };
    ag_sprite removed[AT_ONCE];
    for (uint32_t at = 0; at < ticket->count;) {
        size_t count = 0;
        for (; at < ticket->count && count < AT_ONCE; at++)
            if (ticket->entries[at].kind == AG_ENTRY_REMOVE)
                removed[count++] = ticket->entries[at].sprite;
        if (count)
            ag_handles_recycle_many(handles, removed, count);
    }
}

void ag_gate_publish(ag_gate *gate, ag_ticket_state *ticket)
{
    AG_ASSERT(!ticket->awaited);
    ag_snapshot *replaced = ag_mapping_newest(&gate->mapping);
    bool drafted_ahead = gate->ahead.ticket == ticket;
    ag_ticket_draft draft = drafted_ahead ? gate->ahead : draft_entries(gate, ticket);
    /* Before the swap, or a reader of the new snapshot could take them for pending. */
    if (draft.removes)
        kill_removed(&gate->mapping.handles, ticket);
    ag_mapping_publish(&gate->mapping, &draft.next);

    if (!drafted_ahead)
        ag_gate_scrap_draft(gate);
    gate->ahead.ticket = NULL;
    ag_mapping_unreserve(&gate->mapping, &ticket->need);
    gate->visible_sprites += (uint32_t)draft.sprites_gained;
    gate->last_change = draft.next.epoch;
    AG_EACH_ENTRY(entry, ticket)
        if (!entry->withdrawn)
            change_region(gate, entry, replaced);
    if (gate->watcher.retired)
        tell_watcher(gate, replaced->dead_regions);
    /* After the swap, since it takes a lock. */
    if (draft.removes) {
        recycle_removed(&gate->mapping.handles, ticket);
        gate->last_removal = draft.next.epoch;
    }
}
