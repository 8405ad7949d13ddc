/* Which sprite handles are alive. A handle is 16 bits of tag, 24 of generation and 24 of slot.
 * Any thread may make one or ask about one. Asking takes no lock, and making takes one only to put
 * the next group of 32 slots on offer.
 *
 * The lowest free slot is used first, so that the high ones drain when there are fewer sprites, and
 * whatever is kept by slot can shrink. A slot whose generations have run out is never used again,
 * so no handle is given out twice; that costs one slot for 2^24 sprites. */
#ifndef AG_MAPPING_HANDLES_H
#define AG_MAPPING_HANDLES_H

#include "base/chunks.h"
#include "platform/thread.h"

enum { AG_SLOT_BITS = 24, AG_TAG_SHIFT = 48, AG_LAST_GENERATION = 0xffffff };

typedef struct ag_handles {
    ag_heap *heap;
    uint64_t tag_bits; /* the tag, in place */
    ag_chunks stamps;
    _Atomic(uint64_t) offer; /* a group's number, above a bit for each slot that may be taken */
    _Atomic(uint64_t) recyclings;

    ag_mutex lock;         /* for growing `stamps`, and the rest */
    ag_chunks free_slots;  /* a word for each group, with a bit for each free slot not on offer */
    uint64_t *free_groups; /* a bit for each group that has such a slot */
    size_t word_capacity;
    uint32_t group_count;
    uint32_t first_free_word; /* none before it has a bit set */
} ag_handles;

void ag_handles_init(ag_handles *handles, ag_heap *heap);
void ag_handles_release(ag_handles *handles);

/* AG_LIMIT or AG_OUT_OF_MEMORY. */
ag_status ag_handles_make(ag_handles *handles, ag_sprite *sprite);
bool ag_handles_is_alive(const ag_handles *handles, ag_sprite sprite);
bool ag_handles_any_alive(const ag_handles *handles, uint32_t first, uint32_t count);
/* Ends a live handle, without a lock. Its slot stays unused until it is recycled. */
void ag_handles_kill(ag_handles *handles, ag_sprite sprite);
/* Takes the lock once. */
void ag_handles_recycle_many(ag_handles *handles, const ag_sprite *sprites, size_t count);
/* NULL, or what is wrong. No other call is under way, and all that were killed are recycled. */
const char *ag_handles_validate(const ag_handles *handles);

static inline void ag_handles_recycle(ag_handles *handles, ag_sprite sprite)
{
    ag_handles_recycle_many(handles, &sprite, 1);
}

/* Changes whenever slots have been recycled. */
static inline uint64_t ag_handles_recyclings(const ag_handles *handles)
{
    /* [recyclings] Acquire; pairs with ag_handles_recycle_many().
     * Without it a sweep that the change prompts could still see those handles alive. */
    return atomic_load_explicit(&handles->recyclings, memory_order_acquire);
}

static inline uint32_t ag_sprite_generation(ag_sprite sprite)
{
    return (uint32_t)(sprite.bits >> AG_SLOT_BITS) & AG_LAST_GENERATION;
}

static inline uint32_t ag_sprite_hash(ag_sprite sprite)
{
    return (uint32_t)((sprite.bits * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static inline ag_sprite ag_sprite_from(uint64_t tag_bits, uint32_t generation, uint32_t slot)
{
    return (ag_sprite){tag_bits | (uint64_t)generation << AG_SLOT_BITS | slot};
}

/* A stamp is a generation, doubled, plus one while that sprite is there. This is the stamp to look
 * for; a foreign handle gives a number too large to be one. */
static inline uint64_t ag_present_stamp(uint64_t tag_bits, ag_sprite sprite)
{
    return (sprite.bits ^ tag_bits) >> (AG_SLOT_BITS - 1) | 1;
}

#endif
