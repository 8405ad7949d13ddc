/* The inside of a gate, shared by its files. */
#ifndef AG_GATE_STATE_H
#define AG_GATE_STATE_H

#include "base/log.h"
#include "gate/owner.h"
#include "gate/tickets.h"

/* An entry kind of the gate's own: the sprite leaves the snapshot and keeps its handle. */
enum { AG_ENTRY_HIDE = 0 };

/* The snapshot that a ticket's commit would publish now. */
typedef struct ag_ticket_draft {
    const ag_ticket_state *ticket; /* NULL if there is no draft */
    ag_snapshot_draft next;
    int32_t sprites_gained;
    bool removes;
} ag_ticket_draft;

/* How far ag_gate_trim() has come; see trim.c. */
typedef struct ag_trimming {
    uint32_t ticks;
    uint64_t period_epoch, settled_epoch; /* the newest when this period began, and the last one */
    uint64_t swept_epoch;                 /* the settled one when the latest sweep began */
    uint32_t roots_to_sweep;
} ag_trimming;

/* NOLINTNEXTLINE(*.Padding): the heap must come first. */
struct ag_gate {
    ag_heap heap;
    ag_logger logger;
    ag_slots slots;
    ag_mapping mapping;
    ag_regions regions;
    ag_tickets tickets;
    ag_ticket_draft ahead;
    ag_region_watcher watcher;
    uint32_t visible_sprites, live_regions, pending_tickets;
    uint64_t committed_generation;
    uint64_t last_change, last_removal; /* epochs */
    bool collection_cut_short;
    ag_trimming trimming;
};

/* A plan or pending ticket names the sprite, or its region is tracked. */
static inline ag_gate_slot *ag_gate_slot_of(const ag_gate *gate, ag_sprite sprite)
{
    AG_ASSERT(ag_slots_has(&gate->slots, AG_SPRITE_SLOT(sprite)));
    return ag_slots_at(&gate->slots, AG_SPRITE_SLOT(sprite));
}

/* A live region is tracked while a copy touches it, and while a plan or ticket names its sprite,
 * since a commit cannot allocate. Call this when one of those reasons has ended. */
static inline void ag_gate_untrack_if_quiet(ag_gate *gate, ag_gate_slot *slot)
{
    if (!slot->is_tracked || slot->pending || slot->in_plan)
        return;
    ag_region_id id = slot->region;
    const ag_region *region = ag_region_at(&gate->regions, id);
    if (ag_region_has_copies(region))
        return;
    *slot = (ag_gate_slot){.tag = region->tag};
    ag_regions_untrack(&gate->regions, id);
}

/* prepare.c. These check a plan, mark its slots as `in_plan`, and reserve its destinations and its
 * commit's memory. They change nothing else, and nothing at all if they fail. */
ag_status ag_gate_prepare(ag_gate *gate, const ag_entry *plan, size_t count,
                          ag_ticket_state **ticket);
ag_status ag_gate_prepare_to_hide_all(ag_gate *gate, ag_ticket_state **ticket);

/* publish.c. Drafts the snapshot of a ticket that has begun, unless another ticket has a draft. */
void ag_gate_draft_ahead(ag_gate *gate, ag_ticket_state *ticket);
void ag_gate_scrap_draft(ag_gate *gate);
/* Publishes the entries that were not withdrawn. */
void ag_gate_publish(ag_gate *gate, ag_ticket_state *ticket);

#endif
