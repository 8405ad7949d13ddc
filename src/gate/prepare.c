/* Checking a plan and reserving what it needs, all or nothing. */
#include "gate/state.h"

#include <inttypes.h>

typedef struct verdict {
    ag_status status;
    const char *reason; /* NULL where the status says it all */
} verdict;

static const verdict accepted = {AG_OK, NULL};

static bool is_on_a_page(ag_rect rect)
{
    return ag_rect_inside(rect, (ag_rect){0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE});
}

static verdict check_move(const ag_gate *gate, const ag_entry *entry, ag_line *line)
{
    if (!is_on_a_page(entry->from) || !is_on_a_page(entry->to))
        return (verdict){AG_BAD_RECT, NULL};
    if (entry->from.width != entry->to.width || entry->from.height != entry->to.height)
        return (verdict){AG_SIZE_CHANGED, NULL};
    ag_region_id id = ag_gate_slot_of(gate, entry->sprite)->region;
    const ag_region *source = id ? ag_region_at(&gate->regions, id) : NULL;
    if (!source || gate->regions.pages[source->page].page.id != entry->from_page ||
        !ag_rect_equal(ag_rect_of(source->box), entry->from))
        return (verdict){AG_WRONG_SOURCE, NULL};
    if (source->copy_in)
        return (verdict){AG_BUSY, "the sprite's upload has not finished"};
    if (source->copies_out == AG_MOST_COPIES_OUT)
        return (verdict){AG_BUSY, "too many earlier moves of the sprite are unreported"};
    line->source = id;
    return accepted;
}

static bool has_no_area(const ag_entry *upload)
{
    return !upload->to_page && ag_rect_is_zero(upload->to);
}

static verdict check_upload(const ag_entry *entry, ag_line *line)
{
    if (entry->levels > AG_MAX_LEVELS)
        return (verdict){AG_BAD_ARGUMENT, "more levels than AG_MAX_LEVELS"};
    if (entry->flags & ~AG_LOCATION_ROTATED)
        return (verdict){AG_BAD_ARGUMENT, "an unknown flag"};
    if (!ag_rect_is_zero(entry->rect) && !ag_rect_inside(entry->rect, entry->to))
        return (verdict){AG_BAD_RECT, "`rect` is not inside `to`"};
    line->rect = ag_box_of(ag_rect_is_zero(entry->rect) ? entry->to : entry->rect);
    line->levels = (uint8_t)AG_MAX(entry->levels, 1);
    line->flags = (uint8_t)(entry->flags | AG_LOCATION_VISIBLE);
    line->user_data = entry->user_data;
    return accepted;
}

static verdict reserve_destination(ag_gate *gate, const ag_entry *entry, ag_line *line)
{
    ag_gate_page *page = ag_regions_find_page(&gate->regions, entry->to_page);
    if (!page)
        return (verdict){AG_STALE_HANDLE, "`to_page` is not open"};
    if (!ag_rect_inside(entry->to, (ag_rect){0, 0, page->page.width, page->page.height}))
        return (verdict){AG_BAD_RECT, NULL};
    return (verdict){ag_regions_reserve(&gate->regions, page, ag_box_of(entry->to), entry->tag,
                                        &line->destination),
                     NULL};
}

static verdict add_line(ag_gate *gate, ag_ticket_state *ticket, const ag_entry *entry)
{
    if (entry->kind < AG_ENTRY_MOVE || entry->kind > AG_ENTRY_REMOVE)
        return (verdict){AG_BAD_ARGUMENT, "an unknown kind"};
    if (entry->reserved)
        return (verdict){AG_BAD_ARGUMENT, "`reserved` is not zero"};
    if (!ag_handles_is_alive(&gate->mapping.handles, entry->sprite))
        return (verdict){AG_STALE_HANDLE, NULL};
    uint32_t slot = AG_SPRITE_SLOT(entry->sprite);
    if (slot >= ag_chunks_count(&gate->slots) &&
        !ag_chunks_reserve(&gate->slots, &gate->heap, slot + 1, sizeof(ag_gate_slot)))
        return (verdict){AG_OUT_OF_MEMORY, NULL};
    ag_line *line = ag_ticket_add_line(ticket, entry->sprite);
    if (!line)
        return (verdict){AG_DUPLICATE, NULL};
    line->kind = (uint8_t)entry->kind;
    ag_commit_need_slot(&ticket->need, slot);

    ag_ticket_state *other;
    const ag_line *earlier = ag_gate_pending_line(gate, entry->sprite, &other);
    if (earlier && earlier->kind != AG_ENTRY_MOVE)
        return (verdict){AG_BUSY, "the sprite has a pending upload or remove"};
    if (entry->kind == AG_ENTRY_REMOVE)
        return accepted;
    bool is_move = entry->kind == AG_ENTRY_MOVE;
    verdict checked = is_move ? check_move(gate, entry, line) : check_upload(entry, line);
    if (checked.status != AG_OK || (!is_move && has_no_area(entry)))
        return checked;
    return reserve_destination(gate, entry, line);
}

static ag_status fill(ag_gate *gate, ag_ticket_state *ticket, const ag_entry *entries, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        verdict added = add_line(gate, ticket, &entries[at]);
        if (added.status != AG_OK)
            return AG_REFUSE(&gate->logger, added.status,
                             "entry %zu of the plan, for sprite %#" PRIx64 ": %s", at,
                             entries[at].sprite.bits,
                             added.reason ? added.reason : ag_status_text(added.status));
    }
    return ag_mapping_reserve(&gate->mapping, &ticket->need);
}

ag_status ag_gate_prepare(ag_gate *gate, const ag_entry *entries, size_t count,
                          ag_ticket_state **ticket)
{
    if (!count)
        return AG_REFUSE(&gate->logger, AG_EMPTY_PLAN, "the plan has no entries");
    if (!entries)
        return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "the plan's entries are NULL");
    if (count > AG_MAX_SPRITES)
        return AG_REFUSE(&gate->logger, AG_LIMIT, "the plan has more than AG_MAX_SPRITES entries");
    ag_ticket_state *made = ag_tickets_prepare(&gate->tickets, (uint32_t)count);
    if (!made)
        return AG_OUT_OF_MEMORY;
    ag_status status = fill(gate, made, entries, count);
    if (status == AG_OK) {
        *ticket = made;
        return AG_OK;
    }
    for (uint32_t at = made->count; at-- > 0;)
        if (made->lines[at].destination)
            ag_regions_free(&gate->regions, made->lines[at].destination);
    ag_tickets_discard(&gate->tickets, made);
    return status;
}
