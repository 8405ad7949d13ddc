#include "gate/slots.h"

enum { CHUNK_BYTES = AG_SLOT_CHUNK_ITEMS * sizeof(ag_gate_slot) };

void ag_slots_release(ag_slots *slots)
{
    for (size_t at = 0; at < slots->chunk_count; at++)
        ag_free(slots->heap, slots->chunks[at], CHUNK_BYTES);
    ag_free(slots->heap, slots->chunks, slots->chunk_count * sizeof(ag_gate_slot *));
}

ag_gate_slot *ag_slots_make(ag_slots *slots, uint32_t slot)
{
    size_t at = slot / AG_SLOT_CHUNK_ITEMS;
    if (!ag_grow(slots->heap, &slots->chunks, &slots->chunk_count, at + 1, sizeof(ag_gate_slot *)))
        return NULL;
    slots->chunks[at] = ag_alloc_zeroed(slots->heap, CHUNK_BYTES);
    return slots->chunks[at] ? ag_slots_at(slots, slot) : NULL;
}

static bool is_blank(const ag_gate_slot *chunk)
{
    for (size_t at = 0; at < AG_SLOT_CHUNK_ITEMS; at++)
        if (chunk[at].tag || chunk[at].pending)
            return false;
    return true;
}

void ag_slots_trim(ag_slots *slots, uint32_t first, uint32_t count)
{
    for (uint32_t slot = first; slot < first + count; slot += AG_SLOT_CHUNK_ITEMS) {
        size_t at = slot / AG_SLOT_CHUNK_ITEMS;
        if (ag_slots_has(slots, slot) && is_blank(slots->chunks[at])) {
            ag_free(slots->heap, slots->chunks[at], CHUNK_BYTES);
            slots->chunks[at] = NULL;
        }
    }
}
