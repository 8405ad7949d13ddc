/* The life of a ticket: begun, reported on, and committed or given up.
 *
 * Ending a ticket and settling its copies are independent. A copy pins its source and destination
 * until it is reported, whatever has become of its ticket or its sprite, and the ticket is
 * remembered for that long so that a late report finds the right regions and nothing else. */
#include "gate/state.h"

static uint64_t generation_of(const ag_gate *gate, ag_ticket ticket)
{
    /* A foreign tag leaves bits that no generation has. */
    return ticket.bits ^ gate->mapping.handles.tag_bits;
}

static void forget_if_done(ag_gate *gate, ag_ticket_state *ticket)
{
    if (!ticket->pending && !ticket->unsettled)
        ag_tickets_discard(&gate->tickets, ticket);
}

static void stop_awaiting(ag_ticket_state *ticket, ag_ticket_entry *entry)
{
    ticket->awaited -= entry->awaited;
    entry->awaited = false;
}

static void withdraw_entry(ag_gate *gate, ag_ticket_state *ticket, ag_ticket_entry *entry)
{
    if (gate->ahead.ticket == ticket)
        ag_gate_scrap_draft(gate);
    entry->withdrawn = true;
    stop_awaiting(ticket, entry);
    ag_gate_slot *slot = ag_gate_slot_of(gate, entry->sprite);
    slot->pending = 0;
    ag_gate_untrack_if_quiet(gate, slot);
    if (!entry->destination)
        return;
    if (gate->watcher.retired)
        gate->watcher.retired(gate->watcher.user,
                              ag_region_at(&gate->regions, entry->destination)->tag);
    ag_regions_abandon(&gate->regions, entry->destination);
}

/* Ends a pending ticket without publishing it. */
static void give_up(ag_gate *gate, ag_ticket_state *ticket)
{
    AG_ASSERT(ticket->pending);
    AG_EACH_ENTRY(entry, ticket)
        if (!entry->withdrawn)
            withdraw_entry(gate, ticket, entry);
    ag_mapping_unreserve(&gate->mapping, &ticket->need);
    ticket->pending = false;
    gate->pending_tickets--;
    forget_if_done(gate, ticket);
}

/* A move supersedes an earlier move's whole ticket; anything else takes just its sprite. */
static void overrule_earlier_move(ag_gate *gate, ag_sprite sprite, ag_entry_kind kind)
{
    ag_ticket_state *other;
    ag_ticket_entry *earlier =
        ag_tickets_find_marked(&gate->tickets, ag_gate_slot_of(gate, sprite)->mark, sprite, &other);
    AG_ASSERT(earlier && earlier->kind == AG_ENTRY_MOVE);
    if (kind == AG_ENTRY_MOVE)
        give_up(gate, other);
    else
        withdraw_entry(gate, other, earlier);
}

void ag_gate_withdraw_move(ag_gate *gate, ag_sprite sprite)
{
    ag_gate_slot slot = ag_slots_read(&gate->slots, AG_SPRITE_SLOT(sprite));
    if (slot.pending == AG_ENTRY_MOVE)
        overrule_earlier_move(gate, sprite, AG_ENTRY_REMOVE);
}

static void expect_copy(ag_gate *gate, ag_ticket_state *ticket, ag_ticket_entry *entry)
{
    entry->unsettled = entry->awaited = true;
    ticket->unsettled++;
    ticket->awaited++;
    ag_region_at(&gate->regions, entry->destination)->copy_in = true;
    if (entry->source)
        ag_region_at(&gate->regions, entry->source)->copies_out++;
}

ag_status ag_gate_begin(ag_gate *gate, const ag_entry *entries, size_t count, ag_ticket *ticket)
{
    if (!gate || !ticket)
        return AG_BAD_ARGUMENT;
    ag_ticket_state *begun;
    ag_status status = ag_gate_prepare(gate, entries, count, &begun);
    if (status != AG_OK)
        return status;
    ag_tickets_register(&gate->tickets, begun);
    AG_EACH_ENTRY(entry, begun) {
        ag_gate_slot *slot = ag_gate_slot_of(gate, entry->sprite);
        if (slot->pending)
            overrule_earlier_move(gate, entry->sprite, entry->kind);
        slot->mark = ag_ticket_mark(begun);
        slot->pending = entry->kind;
        slot->in_plan = false;
        if (entry->destination)
            expect_copy(gate, begun, entry);
    }
    ag_gate_draft_ahead(gate, begun);
    begun->pending = true;
    gate->pending_tickets++;
    ticket->bits = gate->mapping.handles.tag_bits | begun->generation;
    return AG_OK;
}

void ag_gate_keep_source(ag_gate *gate, ag_ticket ticket, ag_sprite sprite)
{
    ag_ticket_entry *entry =
        ag_ticket_find_entry(ag_tickets_find(&gate->tickets, generation_of(gate, ticket)), sprite);
    const ag_gate_slot *slot = ag_gate_slot_of(gate, sprite);
    AG_ASSERT(entry->unsettled && !entry->source && slot->is_tracked);
    entry->source = slot->region;
    ag_region_at(&gate->regions, entry->source)->copies_out++;
}

ag_status ag_gate_adopt(ag_gate *gate, const ag_entry *entries, size_t count)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    for (size_t at = 0; entries && count <= AG_MAX_SPRITES && at < count; at++)
        if (entries[at].kind == AG_ENTRY_MOVE)
            return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "entry %zu to adopt is a move", at);
    ag_ticket_state *adopted;
    ag_status status = ag_gate_prepare(gate, entries, count, &adopted);
    if (status != AG_OK)
        return status;
    AG_EACH_ENTRY(entry, adopted)
        if (ag_gate_slot_of(gate, entry->sprite)->pending)
            overrule_earlier_move(gate, entry->sprite, entry->kind);
    ag_gate_publish(gate, adopted);
    ag_tickets_discard(&gate->tickets, adopted);
    return AG_OK;
}

/* A copy of `sprite` has stopped touching the region. */
static void let_go_of(ag_gate *gate, ag_sprite sprite, ag_region_id id, const ag_region *region)
{
    if (region->state == AG_REGION_LIVE)
        ag_gate_untrack_if_quiet(gate, ag_gate_slot_of(gate, sprite));
    else if (region->state == AG_REGION_UNSEEN)
        ag_regions_return_if_idle(&gate->regions, id);
}

/* Returns whether the report dooms the ticket. */
static inline bool settle(ag_gate *gate, ag_ticket_state *ticket, ag_ticket_entry *entry,
                          ag_report report)
{
    if (!entry->unsettled)
        return false;
    if (report == AG_REPORT_ORDERED) {
        if (entry->kind == AG_ENTRY_UPLOAD)
            stop_awaiting(ticket, entry);
        return false;
    }
    entry->unsettled = false;
    ticket->unsettled--;
    stop_awaiting(ticket, entry);
    ag_region *destination = ag_region_at(&gate->regions, entry->destination);
    destination->copy_in = false;
    let_go_of(gate, entry->sprite, entry->destination, destination);
    if (entry->source) {
        ag_region *source = ag_region_at(&gate->regions, entry->source);
        source->copies_out--;
        let_go_of(gate, entry->sprite, entry->source, source);
    }
    return report != AG_REPORT_FINISHED && ticket->pending && !entry->withdrawn;
}

static void after_reports(ag_gate *gate, ag_ticket_state *ticket, bool doomed)
{
    if (doomed) {
        ag_tickets_note_failure(&gate->tickets, ticket->generation);
        give_up(gate, ticket);
    } else {
        forget_if_done(gate, ticket);
    }
}

static ag_status find_reported(ag_gate *gate, ag_ticket ticket, ag_report report,
                               ag_ticket_state **found)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    if (report < AG_REPORT_FINISHED || report > AG_REPORT_ORDERED)
        return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "%d is not a report", (int)report);
    *found = ag_tickets_find(&gate->tickets, generation_of(gate, ticket));
    return *found ? AG_OK : AG_STALE_TICKET;
}

ag_status ag_gate_report(ag_gate *gate, ag_ticket ticket, ag_sprite sprite, ag_report report)
{
    ag_ticket_state *found;
    ag_status status = find_reported(gate, ticket, report, &found);
    if (status != AG_OK)
        return status;
    ag_ticket_entry *entry = ag_ticket_find_entry(found, sprite);
    if (!entry)
        return AG_STALE_HANDLE;
    status = found->pending && !entry->withdrawn ? AG_OK : AG_STALE_TICKET;
    after_reports(gate, found, settle(gate, found, entry, report));
    return status;
}

ag_status ag_gate_report_batch(ag_gate *gate, ag_ticket ticket, const ag_sprite *sprites,
                               size_t count, ag_report report)
{
    ag_ticket_state *found;
    ag_status status = find_reported(gate, ticket, report, &found);
    if (status != AG_OK)
        return status;
    for (size_t at = 0; sprites && at < count; at++)
        if (!ag_ticket_find_entry(found, sprites[at]))
            return AG_STALE_HANDLE;
    status = found->pending ? AG_OK : AG_STALE_TICKET;
    bool doomed = false;
    for (size_t at = 0; at < (sprites ? count : found->count); at++) {
        ag_ticket_entry *entry =
            sprites ? ag_ticket_find_entry(found, sprites[at]) : &found->entries[at];
        doomed |= settle(gate, found, entry, report);
    }
    after_reports(gate, found, doomed);
    return status;
}

/* AG_OK only for a ticket that is pending. */
static ag_status find_pending(ag_gate *gate, ag_ticket ticket, ag_ticket_state **found)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    uint64_t generation = generation_of(gate, ticket);
    *found = ag_tickets_find(&gate->tickets, generation);
    if (*found && (*found)->pending)
        return AG_OK;
    return ag_tickets_recall_failure(&gate->tickets, generation) ? AG_COPY_FAILED : AG_STALE_TICKET;
}

ag_status ag_gate_try_commit(ag_gate *gate, ag_ticket ticket)
{
    ag_ticket_state *found;
    ag_status status = find_pending(gate, ticket, &found);
    if (status != AG_OK)
        return status;
    if (found->awaited)
        return AG_INCOMPLETE;
    ag_gate_publish(gate, found);
    gate->committed_generation = found->generation;
    found->pending = false;
    gate->pending_tickets--;
    forget_if_done(gate, found);
    return AG_OK;
}

ag_status ag_gate_abort(ag_gate *gate, ag_ticket ticket)
{
    ag_ticket_state *found;
    ag_status status = find_pending(gate, ticket, &found);
    if (status == AG_OK)
        give_up(gate, found);
    return status == AG_COPY_FAILED ? AG_OK : status;
}
