#include "cache/uses.h"

#include "base/assert.h"

typedef _Atomic(ag_use) use_word;

/* A word is wound forward once in AG_MAX_SPRITES ticks, and must not look newer than the frame by
 * then; see ag_use_age(). */
_Static_assert(AG_USE_OLDEST + 2 * AG_MAX_SPRITES < AG_USE_FRAME / 4 * 3, "ages never wrap");

/* A trim may take a word's chunk away, so the word is reached inside a read section. That costs
 * several times what a touch does, and so the lowest slots, which are used first, are never
 * trimmed.
 */
static inline void enter(uint32_t slot)
{
    if (slot >= AG_USES_KEPT)
        ag_rcu_enter();
}

static inline void leave(uint32_t slot)
{
    if (slot >= AG_USES_KEPT)
        ag_rcu_leave();
}

static inline use_word *word_at(const ag_uses *uses, uint32_t slot)
{
    return ag_sparse_at(&uses->words, slot, sizeof(ag_use));
}

/* [use] Words are written with release and read with acquire. Without that a thread could read
 * "visible" here, and then miss the sprite in the newest snapshot. Nothing needs more: a use and an
 * eviction race for one word, whose changes have one order. */
static inline ag_use load(const use_word *word)
{
    return word ? atomic_load_explicit(word, memory_order_acquire) : 0;
}

static inline bool replace(use_word *word, ag_use seen, ag_use wanted)
{
    /* [use] */
    return atomic_compare_exchange_strong_explicit(word, &seen, wanted, memory_order_acq_rel,
                                                   memory_order_acquire);
}

static inline ag_use load_own(const ag_uses *uses, const use_word *word, ag_sprite sprite)
{
    ag_use use = load(word);
    bool own = use >> AG_USE_GENERATION_SHIFT == (sprite.bits ^ uses->tag_bits) >> AG_SLOT_BITS;
    return own ? use : 0;
}

static inline ag_use used_in(ag_use use, uint64_t frame)
{
    return (use & ~AG_USE_FRAME) | (frame & AG_USE_FRAME);
}

bool ag_uses_reserve(ag_uses *uses, ag_heap *heap, ag_sprite sprite)
{
    return ag_sparse_reserve(&uses->words, heap, AG_SPRITE_SLOT(sprite), sizeof(ag_use));
}

void ag_uses_start(ag_uses *uses, ag_sprite sprite, ag_use flags)
{
    use_word *word = word_at(uses, AG_SPRITE_SLOT(sprite));
    AG_ASSERT(word && load(word) >> AG_USE_GENERATION_SHIFT < ag_sprite_generation(sprite));
    ag_use use = (ag_use)ag_sprite_generation(sprite) << AG_USE_GENERATION_SHIFT |
                 (ag_use)AG_PENDING << AG_USE_STANDING_SHIFT | flags;
    /* [use] */
    atomic_store_explicit(word, used_in(use, atomic_load(&uses->frame)), memory_order_release);
}

void ag_uses_release(ag_uses *uses, ag_heap *heap)
{
    ag_sparse_release(&uses->words, heap);
}

uint32_t ag_uses_slot_count(const ag_uses *uses)
{
    return ag_sparse_end(&uses->words);
}

ag_use ag_uses_read_slot_in_section(const ag_uses *uses, uint32_t slot, ag_sprite *sprite)
{
    ag_use use = load(word_at(uses, slot));
    *sprite = ag_use_sprite(uses, use, slot);
    return use;
}

ag_use ag_uses_read_slot(const ag_uses *uses, uint32_t slot, ag_sprite *sprite)
{
    enter(slot);
    ag_use use = ag_uses_read_slot_in_section(uses, slot, sprite);
    leave(slot);
    return use;
}

ag_use ag_uses_read(const ag_uses *uses, ag_sprite sprite)
{
    enter(AG_SPRITE_SLOT(sprite));
    ag_use use = load_own(uses, word_at(uses, AG_SPRITE_SLOT(sprite)), sprite);
    leave(AG_SPRITE_SLOT(sprite));
    return use;
}

ag_use ag_uses_touch_in_section(ag_uses *uses, ag_sprite sprite)
{
    use_word *word = word_at(uses, AG_SPRITE_SLOT(sprite));
    for (;;) {
        uint64_t frame = atomic_load(&uses->frame);
        ag_use use = load_own(uses, word, sprite);
        if (!(use & AG_USE_EVICTABLE) || !ag_use_age(use, frame) ||
            replace(word, use, used_in(use, frame)))
            return use;
    }
}

ag_use ag_uses_touch(ag_uses *uses, ag_sprite sprite)
{
    enter(AG_SPRITE_SLOT(sprite));
    ag_use use = ag_uses_touch_in_section(uses, sprite);
    leave(AG_SPRITE_SLOT(sprite));
    return use;
}

static void set_bits(ag_uses *uses, ag_sprite sprite, ag_use mask, ag_use bits)
{
    enter(AG_SPRITE_SLOT(sprite));
    use_word *word = word_at(uses, AG_SPRITE_SLOT(sprite));
    ag_use use;
    do
        use = load_own(uses, word, sprite);
    while (use && (use & mask) != bits && !replace(word, use, (use & ~mask) | bits));
    leave(AG_SPRITE_SLOT(sprite));
}

void ag_uses_set_flag(ag_uses *uses, ag_sprite sprite, ag_use flag, bool on)
{
    set_bits(uses, sprite, flag, on ? flag : 0);
}

void ag_uses_set_standing(ag_uses *uses, ag_sprite sprite, ag_status standing)
{
    AG_ASSERT(standing <= AG_USE_STANDING >> AG_USE_STANDING_SHIFT);
    set_bits(uses, sprite, AG_USE_STANDING, (ag_use)standing << AG_USE_STANDING_SHIFT);
}

bool ag_uses_claim(ag_uses *uses, ag_sprite sprite, ag_use seen)
{
    enter(AG_SPRITE_SLOT(sprite));
    use_word *word = word_at(uses, AG_SPRITE_SLOT(sprite));
    bool claimed = word && replace(word, seen, seen | AG_USE_LEAVING);
    leave(AG_SPRITE_SLOT(sprite));
    return claimed;
}

/* Each tick looks at one slot, and winds its word forward if it is older than AG_USE_OLDEST. */
void ag_uses_tick(ag_uses *uses)
{
    uint64_t frame = atomic_fetch_add(&uses->frame, 1) + 1;
    uint32_t slot = (uint32_t)(frame % AG_MAX_SPRITES);
    if (slot >= ag_uses_slot_count(uses))
        return;
    enter(slot);
    use_word *word = word_at(uses, slot);
    ag_use use;
    do
        use = load(word);
    while (use && ag_use_age(use, frame) > AG_USE_OLDEST &&
           !replace(word, use, used_in(use, frame - AG_USE_OLDEST)));
    leave(slot);
}

/* The word of a failed add still says why. One that is leaving may come back while its handle
 * lives, and a handle without a word is about to get one. */
static bool has_nothing_to_tell(const ag_uses *uses, const ag_handles *handles, uint32_t first)
{
    const use_word *words = word_at(uses, first);
    for (uint32_t at = 0; at < AG_SPARSE_WIDTH; at++)
        if (ag_use_standing(load(&words[at])) != AG_STALE_HANDLE)
            return false;
    return !ag_handles_any_alive(handles, first, AG_SPARSE_WIDTH);
}

bool ag_uses_trim(ag_uses *uses, const ag_handles *handles, uint32_t chunks, ag_retired *retired,
                  ag_grace *grace)
{
    uint64_t recyclings = ag_handles_recyclings(handles);
    uses->words.wants_sweep |= recyclings != uses->recyclings_seen;
    uses->recyclings_seen = recyclings;
    for (uint32_t first; chunks && ag_sparse_sweep(&uses->words, &first); chunks--)
        if (first >= AG_USES_KEPT && word_at(uses, first) &&
            has_nothing_to_tell(uses, handles, first))
            ag_retired_add(retired, grace, ag_sparse_take(&uses->words, first));
    return ag_sparse_is_sweeping(&uses->words);
}

const char *ag_uses_validate(const ag_uses *uses)
{
    for (uint32_t slot = 0; slot < ag_uses_slot_count(uses); slot++) {
        ag_use use = load(word_at(uses, slot));
        /* Read after the word, so that no use can be newer. */
        uint64_t age = (atomic_load(&uses->frame) - use) & AG_USE_FRAME;
        AG_VERIFY(!use || use >> AG_USE_GENERATION_SHIFT);
        AG_VERIFY(!use || age <= AG_USE_OLDEST + 2 * AG_MAX_SPRITES);
    }
    return NULL;
}
