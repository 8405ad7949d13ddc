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

static void stop_awaiting(ag_ticket_state *ticket, ag_line *line)
{
    ticket->awaited -= line->awaited;
    line->awaited = false;
}

void ag_gate_withdraw_line(ag_gate *gate, ag_ticket_state *ticket, ag_line *line)
{
    if (gate->ahead.ticket == ticket)
        ag_gate_scrap_draft(gate);
    line->withdrawn = true;
    stop_awaiting(ticket, line);
    ag_gate_slot_of(gate, line->sprite)->mark = 0;
    if (!line->destination)
        return;
    if (gate->watcher.retired)
        gate->watcher.retired(gate->watcher.user,
                              ag_region_at(&gate->regions, line->destination)->tag);
    ag_regions_abandon(&gate->regions, line->destination);
}

void ag_gate_give_up(ag_gate *gate, ag_ticket_state *ticket)
{
    for (uint32_t at = 0; at < ticket->count; at++)
        if (!ticket->lines[at].withdrawn)
            ag_gate_withdraw_line(gate, ticket, &ticket->lines[at]);
    ag_mapping_unreserve(&gate->mapping, &ticket->need);
    ticket->pending = false;
    gate->pending_tickets--;
    forget_if_done(gate, ticket);
}

/* A move supersedes an earlier move's whole ticket; anything else takes just its sprite. */
static void overrule_earlier_move(ag_gate *gate, const ag_line *line)
{
    ag_ticket_state *other;
    ag_line *earlier = ag_gate_pending_line(gate, line->sprite, &other);
    if (earlier && line->kind == AG_ENTRY_MOVE)
        ag_gate_give_up(gate, other);
    else if (earlier)
        ag_gate_withdraw_line(gate, other, earlier);
}

static void expect_copy(ag_gate *gate, ag_ticket_state *ticket, ag_line *line)
{
    line->unsettled = line->awaited = true;
    ticket->unsettled++;
    ticket->awaited++;
    ag_region_at(&gate->regions, line->destination)->copy_in = true;
    if (line->source)
        ag_region_at(&gate->regions, line->source)->copies_out++;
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
    for (ag_line *line = begun->lines; line < begun->lines + begun->count; line++) {
        overrule_earlier_move(gate, line);
        ag_gate_slot_of(gate, line->sprite)->mark = ag_ticket_mark(begun);
        if (line->destination)
            expect_copy(gate, begun, line);
    }
    ag_gate_draft_ahead(gate, begun);
    begun->pending = true;
    gate->pending_tickets++;
    ticket->bits = gate->mapping.handles.tag_bits | begun->generation;
    return AG_OK;
}

ag_status ag_gate_adopt(ag_gate *gate, const ag_entry *entries, size_t count)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    for (size_t at = 0; entries && count <= AG_MAX_SPRITES && at < count; at++)
        if (entries[at].kind == AG_ENTRY_MOVE)
            return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "entry %zu to adopt is a move", at);
    ag_ticket_state *lines;
    ag_status status = ag_gate_prepare(gate, entries, count, &lines);
    if (status != AG_OK)
        return status;
    for (uint32_t at = 0; at < lines->count; at++)
        overrule_earlier_move(gate, &lines->lines[at]);
    ag_gate_publish(gate, lines);
    ag_tickets_discard(&gate->tickets, lines);
    return AG_OK;
}

/* Returns whether the report dooms the ticket. */
static bool settle(ag_gate *gate, ag_ticket_state *ticket, ag_line *line, ag_report report)
{
    if (!line->unsettled)
        return false;
    if (report == AG_REPORT_ORDERED) {
        if (line->kind == AG_ENTRY_UPLOAD)
            stop_awaiting(ticket, line);
        return false;
    }
    line->unsettled = false;
    ticket->unsettled--;
    stop_awaiting(ticket, line);
    ag_region_at(&gate->regions, line->destination)->copy_in = false;
    ag_regions_return_if_idle(&gate->regions, line->destination);
    if (line->source) {
        ag_region_at(&gate->regions, line->source)->copies_out--;
        ag_regions_return_if_idle(&gate->regions, line->source);
    }
    return report != AG_REPORT_FINISHED && ticket->pending && !line->withdrawn;
}

static void after_reports(ag_gate *gate, ag_ticket_state *ticket, bool doomed)
{
    if (doomed) {
        ag_tickets_note_failure(&gate->tickets, ticket->generation);
        ag_gate_give_up(gate, ticket);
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
    ag_line *line = ag_ticket_find_line(found, sprite);
    if (!line)
        return AG_STALE_HANDLE;
    status = found->pending && !line->withdrawn ? AG_OK : AG_STALE_TICKET;
    after_reports(gate, found, settle(gate, found, line, report));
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
        if (!ag_ticket_find_line(found, sprites[at]))
            return AG_STALE_HANDLE;
    status = found->pending ? AG_OK : AG_STALE_TICKET;
    bool doomed = false;
    for (size_t at = 0; at < (sprites ? count : found->count); at++) {
        ag_line *line = sprites ? ag_ticket_find_line(found, sprites[at]) : &found->lines[at];
        doomed |= settle(gate, found, line, report);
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
        ag_gate_give_up(gate, found);
    return status == AG_COPY_FAILED ? AG_OK : status;
}
