/* Every access is sequentially consistent, so a thread that reads "visible" here then finds the
 * sprite in the newest snapshot. */
#include "cache/uses.h"

enum { STANDING_SHIFT = 32, GENERATION_SHIFT = 40 };

static _Atomic(ag_use) *word_at(const ag_uses *uses, uint32_t slot)
{
    return ag_chunks_at(&uses->words, slot, sizeof(ag_use));
}

static bool belongs_to(const ag_uses *uses, ag_use use, ag_sprite sprite)
{
    return use && use >> GENERATION_SHIFT == (sprite.bits ^ uses->tag_bits) >> AG_SLOT_BITS;
}

bool ag_uses_reserve(ag_uses *uses, ag_heap *heap, ag_sprite sprite)
{
    return ag_chunks_reserve(&uses->words, heap, AG_SPRITE_SLOT(sprite) + 1, sizeof(ag_use));
}

void ag_uses_start(ag_uses *uses, ag_sprite sprite, ag_use flags)
{
    atomic_store(word_at(uses, AG_SPRITE_SLOT(sprite)),
                 (ag_use)ag_sprite_generation(sprite) << GENERATION_SHIFT |
                     (ag_use)AG_PENDING << STANDING_SHIFT | flags |
                     (atomic_load(&uses->frame) & AG_USE_FRAME));
}

void ag_uses_release(ag_uses *uses, ag_heap *heap)
{
    ag_chunks_release(&uses->words, heap, sizeof(ag_use));
}

uint32_t ag_uses_slot_count(const ag_uses *uses)
{
    return ag_chunks_count(&uses->words);
}

ag_use ag_uses_read_slot(const ag_uses *uses, uint32_t slot, ag_sprite *sprite)
{
    ag_use use = atomic_load(word_at(uses, slot));
    *sprite = ag_sprite_from(uses->tag_bits, (uint32_t)(use >> GENERATION_SHIFT), slot);
    return use;
}

ag_use ag_uses_read(const ag_uses *uses, ag_sprite sprite)
{
    if (AG_SPRITE_SLOT(sprite) >= ag_uses_slot_count(uses))
        return 0;
    ag_use use = atomic_load(word_at(uses, AG_SPRITE_SLOT(sprite)));
    return belongs_to(uses, use, sprite) ? use : 0;
}

static bool replace(ag_uses *uses, ag_sprite sprite, ag_use seen, ag_use wanted)
{
    return atomic_compare_exchange_strong(word_at(uses, AG_SPRITE_SLOT(sprite)), &seen, wanted);
}

ag_use ag_uses_touch(ag_uses *uses, ag_sprite sprite)
{
    for (;;) {
        uint64_t frame = atomic_load(&uses->frame);
        ag_use use = ag_uses_read(uses, sprite);
        if (!(use & AG_USE_EVICTABLE) || !ag_use_age(use, frame) ||
            replace(uses, sprite, use, (use & ~AG_USE_FRAME) | (frame & AG_USE_FRAME)))
            return use;
    }
}

static void set_bits(ag_uses *uses, ag_sprite sprite, ag_use mask, ag_use bits)
{
    ag_use use;
    do
        use = ag_uses_read(uses, sprite);
    while (use && (use & mask) != bits && !replace(uses, sprite, use, (use & ~mask) | bits));
}

void ag_uses_set_flag(ag_uses *uses, ag_sprite sprite, ag_use flag, bool on)
{
    set_bits(uses, sprite, flag, on ? flag : 0);
}

void ag_uses_set_standing(ag_uses *uses, ag_sprite sprite, ag_status standing)
{
    set_bits(uses, sprite, (ag_use)UINT8_MAX << STANDING_SHIFT, (ag_use)standing << STANDING_SHIFT);
}

bool ag_uses_claim(ag_uses *uses, ag_sprite sprite, ag_use seen)
{
    return replace(uses, sprite, seen, seen | AG_USE_LEAVING);
}
