/* The inside of a gate, shared by its files. */
#ifndef AG_GATE_STATE_H
#define AG_GATE_STATE_H

#include "base/log.h"
#include "gate/owner.h"
#include "gate/tickets.h"

/* An entry kind of the gate's own: the sprite leaves the snapshot and keeps its handle. */
enum { AG_LINE_HIDE = 0 };

typedef struct ag_gate_slot {
    ag_region_id region; /* where the newest snapshot shows the sprite */
    uint32_t mark;       /* of the pending ticket that will change it, or 0 */
} ag_gate_slot;

/* The snapshot that a ticket's commit would publish now. */
typedef struct ag_gate_draft {
    const ag_ticket_state *ticket; /* NULL if there is no draft */
    ag_next_snapshot next;
    int32_t sprites_gained;
    bool removes;
} ag_gate_draft;

struct ag_gate {
    ag_heap heap;
    ag_logger logger;
    ag_chunks slots;
    ag_mapping mapping;
    ag_regions regions;
    ag_tickets tickets;
    ag_gate_draft ahead;
    ag_region_watcher watcher;
    uint32_t visible_sprites, live_regions, pending_tickets;
    uint64_t committed_generation;
    bool collection_cut_short;
    uint64_t epoch_at_trim; /* the newest when ag_gate_trim() was last called */
    uint32_t idle_trims;    /* calls since then that found the same */
};

static inline ag_gate_slot *ag_gate_slot_of(const ag_gate *gate, ag_sprite sprite)
{
    return ag_chunks_at(&gate->slots, AG_SPRITE_SLOT(sprite), sizeof(ag_gate_slot));
}

/* The line of a pending ticket that will change the sprite, or NULL. */
static inline ag_line *ag_gate_pending_line(const ag_gate *gate, ag_sprite sprite,
                                            ag_ticket_state **ticket)
{
    uint32_t mark = ag_gate_slot_of(gate, sprite)->mark;
    return mark ? ag_tickets_find_marked(&gate->tickets, mark, sprite, ticket) : NULL;
}

/* Checks a plan, and reserves its destinations and its commit's memory; changes nothing else. */
ag_status ag_gate_prepare(ag_gate *gate, const ag_entry *entries, size_t count,
                          ag_ticket_state **ticket);
/* Drafts the snapshot of a ticket that has begun, unless another ticket has a draft. */
void ag_gate_draft_ahead(ag_gate *gate, const ag_ticket_state *ticket);
void ag_gate_scrap_draft(ag_gate *gate);
/* Publishes the lines that were not withdrawn. */
void ag_gate_publish(ag_gate *gate, const ag_ticket_state *ticket);
/* Ends a pending ticket without publishing it. */
void ag_gate_give_up(ag_gate *gate, ag_ticket_state *ticket);
void ag_gate_withdraw_line(ag_gate *gate, ag_ticket_state *ticket, ag_line *line);

#endif
