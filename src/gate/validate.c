/* The invariants that tie a gate's slots, regions, tickets and snapshots together. Each part is
 * walked once and tallied, and the tallies must agree. */
#include "gate/state.h"

#include <string.h>

typedef struct tally {
    size_t regions[AG_REGION_STATES];
    uint64_t area[AG_REGION_STATES];
    size_t tracked_live, pending_slots;
    uint64_t copies_in, copies_out;
} tally;

static const char *count_region(const ag_gate *gate, const ag_region *region, tally *found)
{
    const ag_pages *pages = &gate->regions.pages;
    AG_VERIFY(region->state < AG_REGION_STATES);
    AG_VERIFY(region->page_row && region->page_row <= pages->last_row);
    const ag_gate_page *page = &pages->rows[region->page_row];
    AG_VERIFY(page->page.id && page->regions);
    if (region->box.width) {
        ag_rect whole = {0, 0, page->page.width, page->page.height};
        AG_VERIFY(ag_rect_inside(ag_rect_of(region->box), whole));
        AG_VERIFY(ag_grid_has(&page->grid, &pages->grid_blocks, region->box));
    } else {
        AG_VERIFY(page->closed && region->state == AG_REGION_RETIRED);
    }
    found->regions[region->state]++;
    found->area[region->state] += ag_box_area(region->box);
    return NULL;
}

static const char *validate_tracked(const ag_gate *gate, tally *found)
{
    const ag_slab *tracked = &gate->regions.tracked;
    AG_VERIFY_PART(ag_slab_validate(tracked, &(size_t){0}));
    for (ag_region_id id = 0; id / AG_SLAB_CHUNK_ITEMS <= tracked->last_chunk; id++) {
        if (!ag_slab_is_taken(tracked, id))
            continue;
        const ag_region *region = ag_region_at(&gate->regions, id);
        AG_VERIFY(region->state != AG_REGION_UNSEEN || ag_region_has_copies(region));
        AG_VERIFY(region->state != AG_REGION_RETURNED || !ag_region_has_copies(region));
        found->copies_in += region->copy_in;
        found->copies_out += region->copies_out;
        if (region->state == AG_REGION_LIVE)
            found->tracked_live++;
        else
            AG_VERIFY_PART(count_region(gate, region, found));
    }
    return NULL;
}

static const char *validate_shown(const ag_gate *gate, const ag_record *record, ag_gate_slot slot,
                                  tally *found)
{
    ag_region shown = {
        .box = record->region, .page_row = record->page_row, .state = AG_REGION_LIVE};
    AG_VERIFY_PART(count_region(gate, &shown, found));
    const ag_gate_page *page = ag_region_page(&gate->regions, &shown);
    ag_page read =
        ag_page_table_read(ag_mapping_newest(&gate->mapping)->page_table, shown.page_row);
    AG_VERIFY(page->first_shown && !memcmp(&read, &page->page, sizeof read));
    AG_VERIFY(slot.is_tracked || !slot.pending);
    if (!slot.is_tracked)
        return NULL;
    AG_VERIFY(ag_slab_is_taken(&gate->regions.tracked, slot.region));
    const ag_region *region = ag_region_at(&gate->regions, slot.region);
    AG_VERIFY(region->state == AG_REGION_LIVE && region->page_row == shown.page_row);
    AG_VERIFY(!memcmp(&region->box, &shown.box, sizeof shown.box));
    AG_VERIFY(slot.pending || ag_region_has_copies(region));
    found->tracked_live--;
    return NULL;
}

static const char *validate_slots(const ag_gate *gate, tally *found)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    size_t end = AG_MAX(newest->slot_count, gate->slots.chunk_count * AG_SLOT_CHUNK_ITEMS);
    uint32_t visible = 0;
    for (uint32_t number = 0; number < end; number++) {
        ag_gate_slot slot = ag_slots_read(&gate->slots, number);
        const ag_record *record = number < newest->slot_count ? ag_record_of(newest, number) : NULL;
        AG_VERIFY(!slot.in_plan);
        found->pending_slots += slot.pending != 0;
        if (record && ag_record_is_visible(record)) {
            AG_VERIFY(ag_handles_is_alive(&gate->mapping.handles, ag_sprite_in(newest, number)));
            visible++;
        }
        if (record && record->page_row)
            AG_VERIFY_PART(validate_shown(gate, record, slot, found));
        else
            AG_VERIFY(!slot.is_tracked && !slot.tag);
    }
    AG_VERIFY(visible == gate->visible_sprites && !found->tracked_live);
    AG_VERIFY(found->regions[AG_REGION_LIVE] == gate->live_regions);
    return NULL;
}

/* Takes off the tally what the entry accounts for. */
static const char *validate_entry(const ag_gate *gate, const ag_ticket_state *ticket,
                                  const ag_ticket_entry *entry, tally *left)
{
    const ag_regions *regions = &gate->regions;
    if (entry->unsettled) {
        AG_VERIFY(ag_slab_is_taken(&regions->tracked, entry->destination));
        AG_VERIFY(ag_region_at(regions, entry->destination)->copy_in);
        AG_VERIFY(!entry->source || (ag_slab_is_taken(&regions->tracked, entry->source) &&
                                     ag_region_at(regions, entry->source)->copies_out));
        left->copies_in--;
        left->copies_out -= entry->source != 0;
    }
    bool will_commit = ticket->pending && !entry->withdrawn;
    AG_VERIFY(!entry->awaited || (will_commit && entry->unsettled));
    if (!will_commit)
        return NULL;
    ag_gate_slot slot = ag_slots_read(&gate->slots, AG_SPRITE_SLOT(entry->sprite));
    AG_VERIFY(ag_handles_is_alive(&gate->mapping.handles, entry->sprite));
    AG_VERIFY(slot.pending == entry->kind && slot.mark == ag_ticket_mark(ticket));
    AG_VERIFY(entry->kind != AG_ENTRY_MOVE || (slot.is_tracked && slot.region == entry->source &&
                                               entry->awaited == entry->unsettled));
    left->pending_slots--;
    if (entry->destination) {
        AG_VERIFY(ag_slab_is_taken(&regions->tracked, entry->destination));
        AG_VERIFY(ag_region_at(regions, entry->destination)->state == AG_REGION_RESERVED);
        left->regions[AG_REGION_RESERVED]--;
    }
    return NULL;
}

static const char *validate_ticket(const ag_gate *gate, ag_ticket_state *ticket, tally *left)
{
    uint32_t awaited = 0, unsettled = 0;
    AG_EACH_ENTRY(entry, ticket) {
        AG_VERIFY_PART(validate_entry(gate, ticket, entry, left));
        awaited += entry->awaited;
        unsettled += entry->unsettled;
    }
    AG_VERIFY(awaited == ticket->awaited && unsettled == ticket->unsettled);
    AG_VERIFY(ticket->pending || unsettled);
    AG_VERIFY(ag_tickets_find(&gate->tickets, ticket->generation) == ticket);
    return NULL;
}

static const char *validate_tickets(const ag_gate *gate, tally left)
{
    uint32_t count = 0, pending = 0;
    for (uint32_t bucket = 0; bucket < gate->tickets.bucket_count; bucket++) {
        for (ag_ticket_state *at = gate->tickets.buckets[bucket]; at; at = at->next_in_bucket) {
            AG_VERIFY_PART(validate_ticket(gate, at, &left));
            count++;
            pending += at->pending;
        }
    }
    AG_VERIFY(count == gate->tickets.count && pending == gate->pending_tickets);
    AG_VERIFY(pending == gate->mapping.snapshots.reserved);
    AG_VERIFY(!gate->ahead.ticket || gate->ahead.ticket->pending);
    AG_VERIFY(!left.pending_slots && !left.regions[AG_REGION_RESERVED]);
    AG_VERIFY(!left.copies_in && !left.copies_out);
    return NULL;
}

/* Takes the list's regions off the tally. None was born after `epoch`. */
static const char *validate_list(const ag_gate *gate, ag_region_id id, ag_region_state state,
                                 uint64_t epoch, tally *left)
{
    for (; id; id = ag_region_at(&gate->regions, id)->next, left->regions[state]--) {
        AG_VERIFY(left->regions[state] && ag_slab_is_taken(&gate->regions.tracked, id));
        const ag_region *region = ag_region_at(&gate->regions, id);
        AG_VERIFY(region->state == state && region->born <= epoch);
    }
    return NULL;
}

static const char *validate_lists(const ag_gate *gate, tally left)
{
    const ag_link *replaced[] = {&gate->mapping.kept, &gate->mapping.waiting};
    for (size_t at = 0; at < 2; at++) {
        AG_EACH_LINK(link, replaced[at]) {
            const ag_snapshot *snapshot = AG_CONTAINER(link, ag_snapshot, by_age);
            AG_VERIFY_PART(validate_list(gate, snapshot->dead_regions, AG_REGION_RETIRED,
                                         snapshot->epoch, &left));
        }
    }
    AG_VERIFY_PART(
        validate_list(gate, gate->regions.first_returned, AG_REGION_RETURNED, UINT64_MAX, &left));
    AG_VERIFY(!left.regions[AG_REGION_RETIRED] && !left.regions[AG_REGION_RETURNED]);
    return NULL;
}

const char *ag_gate_validate(const ag_gate *gate)
{
    const ag_snapshot_draft *draft = gate->ahead.ticket ? &gate->ahead.next : NULL;
    AG_VERIFY_PART(ag_mapping_validate(&gate->mapping, draft));
    size_t regions_on_pages;
    uint64_t area_in_grids;
    AG_VERIFY_PART(ag_pages_validate(&gate->regions.pages, &regions_on_pages, &area_in_grids));
    tally found = {0};
    AG_VERIFY_PART(validate_tracked(gate, &found));
    AG_VERIFY_PART(validate_slots(gate, &found));
    AG_VERIFY_PART(validate_tickets(gate, found));
    AG_VERIFY_PART(validate_lists(gate, found));
    for (ag_region_state state = 0; state < AG_REGION_STATES; state++) {
        AG_VERIFY(found.area[state] == gate->regions.area[state]);
        regions_on_pages -= found.regions[state];
        area_in_grids -= found.area[state];
    }
    /* Each region is in its grid, where nothing overlaps, so no two overlap if these agree. */
    AG_VERIFY(!regions_on_pages && !area_in_grids);
    return NULL;
}
