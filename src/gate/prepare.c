/* Checking a plan and reserving what it needs, all or nothing. */
#include "gate/state.h"

#include <inttypes.h>

/* How many entries ahead the memory of a plan is fetched. */
enum { LEAD = 8 };

typedef struct verdict {
    ag_status status;
    const char *reason; /* NULL where the status says it all */
} verdict;

static const verdict accepted = {AG_OK, NULL};

static bool is_on_a_page(ag_rect rect)
{
    return ag_rect_inside(rect, (ag_rect){0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE});
}

static verdict check_move(const ag_gate *gate, const ag_entry *asked, ag_ticket_entry *entry)
{
    if (!is_on_a_page(asked->from) || !is_on_a_page(asked->to))
        return (verdict){AG_BAD_RECT, NULL};
    if (asked->from.width != asked->to.width || asked->from.height != asked->to.height)
        return (verdict){AG_SIZE_CHANGED, NULL};
    const ag_gate_slot *slot = ag_gate_slot_of(gate, asked->sprite);
    const ag_region *source = slot->is_tracked ? ag_region_at(&gate->regions, slot->region) : NULL;
    if (!source || ag_region_page(&gate->regions, source)->page.id != asked->from_page ||
        !ag_rect_equal(ag_rect_of(source->box), asked->from))
        return (verdict){AG_WRONG_SOURCE, NULL};
    if (source->copy_in)
        return (verdict){AG_BUSY, "the sprite's upload has not finished"};
    if (source->copies_out == AG_MOST_COPIES_OUT)
        return (verdict){AG_BUSY, "too many earlier moves of the sprite are unreported"};
    entry->source = slot->region;
    return accepted;
}

static bool has_no_area(const ag_entry *upload)
{
    return !upload->to_page && ag_rect_is_zero(upload->to);
}

static verdict check_upload(const ag_entry *asked, ag_ticket_entry *entry)
{
    if (asked->levels > AG_MAX_LEVELS)
        return (verdict){AG_BAD_ARGUMENT, "more levels than AG_MAX_LEVELS"};
    if (asked->flags & ~AG_LOCATION_ROTATED)
        return (verdict){AG_BAD_ARGUMENT, "an unknown flag"};
    if (!ag_rect_is_zero(asked->rect) && !ag_rect_inside(asked->rect, asked->to))
        return (verdict){AG_BAD_RECT, "`rect` is not inside `to`"};
    entry->rect = ag_box_of(ag_rect_is_zero(asked->rect) ? asked->to : asked->rect);
    entry->levels = (uint8_t)AG_MAX(asked->levels, 1);
    entry->flags = (uint8_t)(asked->flags | AG_LOCATION_VISIBLE);
    entry->user_data = asked->user_data;
    return accepted;
}

static verdict reserve_destination(ag_gate *gate, const ag_entry *asked, ag_ticket_entry *entry)
{
    uint32_t row = ag_pages_find(&gate->regions.pages, asked->to_page);
    if (!row)
        return (verdict){AG_STALE_HANDLE, "`to_page` is not open"};
    ag_page page = gate->regions.pages.rows[row].page;
    if (!ag_rect_inside(asked->to, (ag_rect){0, 0, page.width, page.height}))
        return (verdict){AG_BAD_RECT, NULL};
    return (verdict){ag_regions_reserve(&gate->regions, row, ag_box_of(asked->to), asked->tag,
                                        &entry->destination),
                     NULL};
}

static inline bool track_live_region(ag_gate *gate, ag_gate_slot *slot, uint32_t number)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    if (slot->is_tracked || number >= newest->slot_count)
        return true;
    const ag_leaf *leaf = ag_leaf_of(newest, number);
    const ag_record *record = &leaf->records[number % AG_LEAF_SLOTS];
    if (!record->page_row)
        return true;
    ag_region_id id =
        ag_regions_track(&gate->regions, (ag_region){.box = record->region,
                                                     .born = ag_slot_born(leaf, number),
                                                     .tag = slot->tag,
                                                     .page_row = record->page_row,
                                                     .state = AG_REGION_LIVE});
    if (!id)
        return false;
    slot->region = id;
    slot->is_tracked = true;
    return true;
}

/* Gives the ticket an entry that is blank but for its sprite and kind. */
static AG_ALWAYS_INLINE verdict add_entry(ag_gate *gate, ag_ticket_state *ticket, ag_sprite sprite,
                                          uint8_t kind)
{
    uint32_t number = AG_SPRITE_SLOT(sprite);
    ag_gate_slot *slot = ag_slots_has(&gate->slots, number) ? ag_slots_at(&gate->slots, number)
                                                            : ag_slots_make(&gate->slots, number);
    if (!slot)
        return (verdict){AG_OUT_OF_MEMORY, NULL};
    if (slot->in_plan)
        return (verdict){AG_DUPLICATE, NULL};
    if (slot->pending && slot->pending != AG_ENTRY_MOVE)
        return (verdict){AG_BUSY, "the sprite has a pending upload or remove"};
    if (!track_live_region(gate, slot, number))
        return (verdict){AG_OUT_OF_MEMORY, NULL};
    slot->in_plan = true;
    ticket->entries[ticket->count++] = (ag_ticket_entry){.sprite = sprite, .kind = kind};
    ag_commit_need_slot(&ticket->need, number);
    return accepted;
}

static verdict check_entry(ag_gate *gate, ag_ticket_state *ticket, const ag_entry *asked)
{
    if (asked->kind < AG_ENTRY_MOVE || asked->kind > AG_ENTRY_REMOVE)
        return (verdict){AG_BAD_ARGUMENT, "an unknown kind"};
    if (asked->reserved)
        return (verdict){AG_BAD_ARGUMENT, "`reserved` is not zero"};
    if (!ag_handles_is_alive(&gate->mapping.handles, asked->sprite))
        return (verdict){AG_STALE_HANDLE, NULL};
    verdict checked = add_entry(gate, ticket, asked->sprite, (uint8_t)asked->kind);
    if (checked.status != AG_OK || asked->kind == AG_ENTRY_REMOVE)
        return checked;
    ag_ticket_entry *entry = &ticket->entries[ticket->count - 1];
    bool is_move = asked->kind == AG_ENTRY_MOVE;
    checked = is_move ? check_move(gate, asked, entry) : check_upload(asked, entry);
    if (checked.status != AG_OK || (!is_move && has_no_area(asked)))
        return checked;
    return reserve_destination(gate, asked, entry);
}

/* The entry has not been checked, so it may hold anything. */
static void prefetch_entry(const ag_gate *gate, const ag_entry *asked)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    uint32_t number = AG_SPRITE_SLOT(asked->sprite);
    if (number >= newest->slot_count || !ag_slots_has(&gate->slots, number))
        return;
    AG_PREFETCH(ag_slots_at(&gate->slots, number));
    const ag_leaf *leaf = ag_leaf_of(newest, number);
    AG_PREFETCH(leaf);
    AG_PREFETCH(&leaf->records[number % AG_LEAF_SLOTS]);
    AG_PREFETCH(&leaf->changed[number % AG_LEAF_SLOTS]);
}

static ag_status check_plan(ag_gate *gate, ag_ticket_state *ticket, const ag_entry *plan,
                            size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (at + LEAD < count)
            prefetch_entry(gate, &plan[at + LEAD]);
        verdict checked = check_entry(gate, ticket, &plan[at]);
        if (checked.status != AG_OK)
            return AG_REFUSE(&gate->logger, checked.status,
                             "entry %zu of the plan, for sprite %#" PRIx64 ": %s", at,
                             plan[at].sprite.bits,
                             checked.reason ? checked.reason : ag_status_text(checked.status));
    }
    return AG_OK;
}

/* Reserves the commit's memory if all is well so far, and otherwise undoes everything. */
static ag_status conclude(ag_gate *gate, ag_ticket_state *ticket, ag_status status)
{
    if (status == AG_OK)
        status = ag_mapping_reserve(&gate->mapping, &ticket->need);
    if (status == AG_OK)
        return AG_OK;
    AG_EACH_ENTRY(entry, ticket) {
        if (entry->destination)
            ag_regions_free(&gate->regions, entry->destination);
        ag_gate_slot *slot = ag_gate_slot_of(gate, entry->sprite);
        slot->in_plan = false;
        ag_gate_untrack_if_quiet(gate, slot);
    }
    ag_tickets_discard(&gate->tickets, ticket);
    return status;
}

ag_status ag_gate_prepare(ag_gate *gate, const ag_entry *plan, size_t count,
                          ag_ticket_state **ticket)
{
    if (!count)
        return AG_REFUSE(&gate->logger, AG_EMPTY_PLAN, "the plan has no entries");
    if (!plan)
        return AG_REFUSE(&gate->logger, AG_BAD_ARGUMENT, "the plan's entries are NULL");
    if (count > AG_MAX_SPRITES)
        return AG_REFUSE(&gate->logger, AG_LIMIT, "the plan has more than AG_MAX_SPRITES entries");
    *ticket = ag_tickets_prepare(&gate->tickets, (uint32_t)count);
    if (!*ticket)
        return AG_OUT_OF_MEMORY;
    return conclude(gate, *ticket, check_plan(gate, *ticket, plan, count));
}

ag_status ag_gate_prepare_to_hide_all(ag_gate *gate, ag_ticket_state **ticket)
{
    AG_ASSERT(gate->visible_sprites && !gate->pending_tickets);
    ag_ticket_state *made = *ticket = ag_tickets_prepare(&gate->tickets, gate->visible_sprites);
    if (!made)
        return AG_OUT_OF_MEMORY;
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    ag_status status = AG_OK;
    for (uint32_t slot = 0; slot < newest->slot_count && status == AG_OK; slot++) {
        const ag_record *record = ag_record_of(newest, slot);
        if (!ag_record_is_visible(record))
            continue;
        status = add_entry(gate, made, ag_sprite_in(newest, slot), AG_ENTRY_HIDE).status;
        if (status == AG_OK)
            made->entries[made->count - 1].user_data = record->user_data;
    }
    return conclude(gate, made, status);
}
