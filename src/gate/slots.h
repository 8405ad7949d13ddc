/* What the gate knows of each sprite beside its record in the newest snapshot. */
#ifndef AG_GATE_SLOTS_H
#define AG_GATE_SLOTS_H

#include "base/heap.h"

enum { AG_SLOT_CHUNK_ITEMS = 256, AG_MARK_BITS = 28 };

typedef struct ag_gate_slot {
    /* Of the region that the newest snapshot shows, if any. */
    union {
        uint32_t tag;
        uint32_t region; /* if it is tracked */
    };
    uint32_t mark : AG_MARK_BITS; /* of the pending ticket that will change the sprite */
    uint32_t pending : 2;         /* the kind of that ticket's entry; 0 if there is none */
    uint32_t in_plan : 1;         /* the plan that is being checked names it */
    uint32_t is_tracked : 1;
} ag_gate_slot;

/* All zeros, and a heap, to start with. A chunk whose slots are all zeros need not exist. */
typedef struct ag_slots {
    ag_heap *heap;
    ag_gate_slot **chunks;
    size_t chunk_count;
} ag_slots;

void ag_slots_release(ag_slots *slots);
/* For a slot that does not exist; NULL if there is no memory. */
ag_gate_slot *ag_slots_make(ag_slots *slots, uint32_t slot);
/* Frees the chunks of these slots that need not exist. */
void ag_slots_trim(ag_slots *slots, uint32_t first, uint32_t count);

/* The slot exists. */
static inline ag_gate_slot *ag_slots_at(const ag_slots *slots, uint32_t slot)
{
    return &slots->chunks[slot / AG_SLOT_CHUNK_ITEMS][slot % AG_SLOT_CHUNK_ITEMS];
}

static inline bool ag_slots_has(const ag_slots *slots, uint32_t slot)
{
    return slot / AG_SLOT_CHUNK_ITEMS < slots->chunk_count &&
           slots->chunks[slot / AG_SLOT_CHUNK_ITEMS];
}

static inline ag_gate_slot ag_slots_read(const ag_slots *slots, uint32_t slot)
{
    return ag_slots_has(slots, slot) ? *ag_slots_at(slots, slot) : (ag_gate_slot){0};
}

#endif
