#include "mapping/handles.h"

typedef struct handle_slot {
    _Atomic(uint32_t) stamp;
    uint32_t next_free;
} handle_slot;

static handle_slot *slot_at(const ag_handles *handles, uint32_t slot)
{
    return ag_chunks_at(&handles->slots, slot, sizeof(handle_slot));
}

void ag_handles_init(ag_handles *handles, ag_heap *heap)
{
    /* Process-wide, so that any 65535 mappings made in a row refuse each other's handles. */
    static atomic_uint tags_given;
    uint64_t tag = atomic_fetch_add(&tags_given, 1) % UINT16_MAX + 1;
    *handles =
        (ag_handles){.heap = heap, .tag_bits = tag << AG_TAG_SHIFT, .lock = AG_MUTEX_INITIALIZER};
}

void ag_handles_release(ag_handles *handles)
{
    ag_chunks_release(&handles->slots, handles->heap, sizeof(handle_slot));
    ag_mutex_release(&handles->lock);
}

static ag_status take_slot(ag_handles *handles, uint32_t *slot)
{
    if (handles->free_count) {
        *slot = handles->first_free;
        handles->first_free = slot_at(handles, *slot)->next_free;
        handles->free_count--;
        return AG_OK;
    }
    if (handles->used == AG_MAX_SPRITES)
        return AG_LIMIT;
    if (!ag_chunks_reserve(&handles->slots, handles->heap, handles->used + 1, sizeof(handle_slot)))
        return AG_OUT_OF_MEMORY;
    *slot = handles->used++;
    return AG_OK;
}

/* Stamps guard no other data, so relaxed is enough. A reader learns of a handle from its maker,
 * and of a removal from a snapshot published after the kill; both order the stamp for it. */

ag_status ag_handles_make(ag_handles *handles, ag_sprite *sprite)
{
    uint32_t slot;
    ag_mutex_lock(&handles->lock);
    ag_status status = take_slot(handles, &slot);
    ag_mutex_unlock(&handles->lock);
    if (status != AG_OK)
        return status;
    _Atomic(uint32_t) *stamp = &slot_at(handles, slot)->stamp;
    uint32_t generation = (atomic_load_explicit(stamp, memory_order_relaxed) >> 1) + 1;
    atomic_store_explicit(stamp, generation << 1 | 1, memory_order_relaxed);
    *sprite = ag_sprite_from(handles->tag_bits, generation, slot);
    return AG_OK;
}

bool ag_handles_is_alive(const ag_handles *handles, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    return slot < ag_chunks_count(&handles->slots) &&
           atomic_load_explicit(&slot_at(handles, slot)->stamp, memory_order_relaxed) ==
               ag_present_stamp(handles->tag_bits, sprite);
}

void ag_handles_kill(ag_handles *handles, ag_sprite sprite)
{
    atomic_store_explicit(&slot_at(handles, AG_SPRITE_SLOT(sprite))->stamp,
                          ag_sprite_generation(sprite) << 1, memory_order_relaxed);
}

/* Slots are reused oldest first, which spreads the wear on their generations. One that has run
 * out is never used again, so no handle is given out twice. */
void ag_handles_recycle(ag_handles *handles, ag_sprite sprite)
{
    if (ag_sprite_generation(sprite) == AG_LAST_GENERATION)
        return;
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    ag_mutex_lock(&handles->lock);
    if (handles->free_count++)
        slot_at(handles, handles->last_free)->next_free = slot;
    else
        handles->first_free = slot;
    handles->last_free = slot;
    ag_mutex_unlock(&handles->lock);
}
