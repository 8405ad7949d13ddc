/* Turning a ticket's lines into the next snapshot. Nothing here can fail.
 *
 * Copying the tree's paths is most of a commit, and after a wait for copies the caches are cold. So
 * one ticket at a time has its snapshot drafted ahead, when it begins. If no other commit overtakes
 * it and no line is withdrawn, its commit is a swap, and the books are kept after that. */
#include "gate/state.h"

static void show_region(const ag_gate *gate, ag_record *record, ag_region_id id)
{
    const ag_region *region = ag_region_at(&gate->regions, id);
    record->page_row = (uint16_t)(region->page + 1);
    record->region = region->box;
}

static void write_record(const ag_gate *gate, ag_record *record, const ag_line *line)
{
    if (line->kind == AG_ENTRY_MOVE) {
        ag_box from = record->region;
        show_region(gate, record, line->destination);
        record->rect.x = (uint16_t)(record->rect.x - from.x + record->region.x);
        record->rect.y = (uint16_t)(record->rect.y - from.y + record->region.y);
        return;
    }
    bool visible = line->kind == AG_ENTRY_UPLOAD;
    *record = (ag_record){.stamp = ag_sprite_generation(line->sprite) << 1 | visible,
                          .levels = line->levels,
                          .flags = line->flags,
                          .rect = line->rect,
                          .user_data = line->user_data};
    if (line->destination)
        show_region(gate, record, line->destination);
}

static ag_gate_draft draft_lines(ag_gate *gate, const ag_ticket_state *ticket)
{
    ag_gate_draft draft = {.ticket = ticket,
                           .next = ag_mapping_draft(&gate->mapping, &ticket->need)};
    for (const ag_line *line = ticket->lines; line < ticket->lines + ticket->count; line++) {
        if (line->withdrawn)
            continue;
        ag_record *record =
            ag_mapping_edit(&gate->mapping, &draft.next, AG_SPRITE_SLOT(line->sprite));
        draft.sprites_gained -= ag_record_is_visible(record);
        write_record(gate, record, line);
        draft.sprites_gained += ag_record_is_visible(record);
        draft.removes |= line->kind == AG_ENTRY_REMOVE;
    }
    return draft;
}

void ag_gate_draft_ahead(ag_gate *gate, const ag_ticket_state *ticket)
{
    if (!gate->ahead.ticket)
        gate->ahead = draft_lines(gate, ticket);
}

void ag_gate_scrap_draft(ag_gate *gate)
{
    if (gate->ahead.ticket)
        ag_mapping_scrap(&gate->mapping, &gate->ahead.next);
    gate->ahead.ticket = NULL;
}

/* `last` is the last snapshot that shows the sprite's old region. */
static void change_region(ag_gate *gate, const ag_line *line, ag_snapshot *last)
{
    ag_gate_slot *slot = ag_gate_slot_of(gate, line->sprite);
    if (slot->region) {
        ag_region *old = ag_region_at(&gate->regions, slot->region);
        ag_region_set_state(&gate->regions, old, AG_REGION_RETIRED);
        old->next = last->dead_regions;
        last->dead_regions = slot->region;
    }
    gate->live_regions += (uint32_t)(line->destination != 0) - (slot->region != 0);
    *slot = (ag_gate_slot){.region = line->destination};
    if (slot->region) {
        ag_region *shown = ag_region_at(&gate->regions, slot->region);
        ag_region_set_state(&gate->regions, shown, AG_REGION_LIVE);
        shown->born = last->epoch + 1;
        ag_gate_page *page = &gate->regions.pages[shown->page];
        page->first_shown = AG_OR(page->first_shown, shown->born);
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

static void kill_removed(ag_handles *handles, const ag_ticket_state *ticket)
{
    for (const ag_line *line = ticket->lines; line < ticket->lines + ticket->count; line++)
        if (line->kind == AG_ENTRY_REMOVE)
            ag_handles_kill(handles, line->sprite);
}

static void recycle_removed(ag_handles *handles, const ag_ticket_state *ticket)
{
    enum { AT_ONCE = 256 };
    ag_sprite removed[AT_ONCE];
    for (uint32_t at = 0; at < ticket->count;) {
        size_t count = 0;
        for (; at < ticket->count && count < AT_ONCE; at++)
            if (ticket->lines[at].kind == AG_ENTRY_REMOVE)
                removed[count++] = ticket->lines[at].sprite;
        if (count)
            ag_handles_recycle_many(handles, removed, count);
    }
}

void ag_gate_publish(ag_gate *gate, const ag_ticket_state *ticket)
{
    ag_snapshot *replaced = ag_mapping_newest(&gate->mapping);
    bool drafted_ahead = gate->ahead.ticket == ticket;
    ag_gate_draft draft = drafted_ahead ? gate->ahead : draft_lines(gate, ticket);
    /* Before the swap, or a reader of the new snapshot could take them for pending. */
    if (draft.removes)
        kill_removed(&gate->mapping.handles, ticket);
    ag_mapping_publish(&gate->mapping, &draft.next);

    if (!drafted_ahead)
        ag_gate_scrap_draft(gate);
    gate->ahead.ticket = NULL;
    ag_mapping_unreserve(&gate->mapping, &ticket->need);
    gate->visible_sprites += (uint32_t)draft.sprites_gained;
    for (const ag_line *line = ticket->lines; line < ticket->lines + ticket->count; line++)
        if (!line->withdrawn)
            change_region(gate, line, replaced);
    if (gate->watcher.retired)
        tell_watcher(gate, replaced->dead_regions);
    /* After the swap, since it takes a lock. */
    if (draft.removes)
        recycle_removed(&gate->mapping.handles, ticket);
}
