/* Which sprite handles are alive. A handle is 16 bits of tag, 24 of generation and 24 of slot.
 * Any thread may make one or ask about one; asking takes no lock. */
#ifndef AG_MAPPING_HANDLES_H
#define AG_MAPPING_HANDLES_H

#include "base/chunks.h"
#include "platform/thread.h"

enum { AG_SLOT_BITS = 24, AG_TAG_SHIFT = 48, AG_LAST_GENERATION = 0xffffff };

typedef struct ag_handles {
    ag_heap *heap;
    uint64_t tag_bits; /* the tag, in place */
    ag_chunks slots;
    ag_mutex lock; /* for growing `slots`, and the rest */
    uint32_t used, free_count, first_free, last_free;
} ag_handles;

void ag_handles_init(ag_handles *handles, ag_heap *heap);
void ag_handles_release(ag_handles *handles);

/* AG_LIMIT or AG_OUT_OF_MEMORY. */
ag_status ag_handles_make(ag_handles *handles, ag_sprite *sprite);
bool ag_handles_is_alive(const ag_handles *handles, ag_sprite sprite);
/* Ends a live handle, without a lock. Its slot stays unused until it is recycled. */
void ag_handles_kill(ag_handles *handles, ag_sprite sprite);
void ag_handles_recycle(ag_handles *handles, ag_sprite sprite);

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
