#include "mapping/handles.h"

#include "base/assert.h"
#include "base/geometry.h"
#include "mapping/tags.h"
#include "platform/compiler.h"

enum { GROUP_SLOTS = 32, WORD_GROUPS = 64 };

/* Process-wide, so that mappings refuse each other's handles. */
static ag_tag_pool tags;

/* Stamps guard no other data, so relaxed is enough. A reader learns of a handle from its maker,
 * and of a removal from a snapshot published after the kill; both order the stamp for it. */
static uint32_t read_stamp(const ag_handles *handles, uint32_t slot)
{
    _Atomic(uint32_t) *stamp = ag_chunks_at(&handles->stamps, slot, sizeof *stamp);
    return atomic_load_explicit(stamp, memory_order_relaxed);
}

static void write_stamp(ag_handles *handles, uint32_t slot, uint32_t value)
{
    _Atomic(uint32_t) *stamp = ag_chunks_at(&handles->stamps, slot, sizeof *stamp);
    atomic_store_explicit(stamp, value, memory_order_relaxed);
}

static uint32_t *free_slots_of(const ag_handles *handles, uint32_t group)
{
    return ag_chunks_at(&handles->free_slots, group, sizeof(uint32_t));
}

static uint32_t group_in(uint64_t offer)
{
    return (uint32_t)(offer >> GROUP_SLOTS);
}

void ag_handles_init(ag_handles *handles, ag_heap *heap)
{
    *handles =
        (ag_handles){.heap = heap, .tag_bits = (uint64_t)ag_tags_take(&tags) << AG_TAG_SHIFT};
    ag_mutex_init(&handles->lock);
}

void ag_handles_release(ag_handles *handles)
{
    ag_chunks_release(&handles->stamps, handles->heap, sizeof(uint32_t));
    ag_chunks_release(&handles->free_slots, handles->heap, sizeof(uint32_t));
    ag_free(handles->heap, handles->free_groups, handles->word_capacity * sizeof(uint64_t));
    ag_mutex_release(&handles->lock);
    ag_tags_give_back(&tags, (uint16_t)(handles->tag_bits >> AG_TAG_SHIFT));
}

static void mark_free(ag_handles *handles, uint32_t group, uint32_t slots)
{
    AG_ASSERT(!(*free_slots_of(handles, group) & slots));
    *free_slots_of(handles, group) |= slots;
    handles->free_groups[group / WORD_GROUPS] |= UINT64_C(1) << group % WORD_GROUPS;
    handles->first_free_word = AG_MIN(handles->first_free_word, group / WORD_GROUPS);
}

static ag_status add_group(ag_handles *handles)
{
    uint32_t group = handles->group_count;
    if (group == AG_MAX_SPRITES / GROUP_SLOTS)
        return AG_LIMIT;
    if (!ag_chunks_reserve(&handles->stamps, handles->heap, (group + 1) * GROUP_SLOTS,
                           sizeof(uint32_t)) ||
        !ag_chunks_reserve(&handles->free_slots, handles->heap, group + 1, sizeof(uint32_t)) ||
        !AG_GROW(handles->heap, handles->free_groups, handles->word_capacity,
                 group / WORD_GROUPS + 1))
        return AG_OUT_OF_MEMORY;
    handles->group_count++;
    mark_free(handles, group, UINT32_MAX);
    return AG_OK;
}

static bool find_free_word(ag_handles *handles)
{
    for (; handles->first_free_word * WORD_GROUPS < handles->group_count;
         handles->first_free_word++)
        if (handles->free_groups[handles->first_free_word])
            return true;
    return false;
}

/* Under the lock. An offer without slots changes under the lock only. */
static ag_status offer_lowest_group(ag_handles *handles)
{
    if ((uint32_t)atomic_load(&handles->offer))
        return AG_OK;
    ag_status status = find_free_word(handles) ? AG_OK : add_group(handles);
    if (status != AG_OK)
        return status;
    uint64_t *word = &handles->free_groups[handles->first_free_word];
    uint32_t group = handles->first_free_word * WORD_GROUPS + ag_lowest_bit(*word);
    *word &= *word - 1;
    /* [offer] Release; pairs with the acquire in ag_handles_make(). Without it the maker could
     * read a slot's stamp from before its last sprite, and give a handle out twice. */
    atomic_store_explicit(&handles->offer,
                          (uint64_t)group << GROUP_SLOTS | *free_slots_of(handles, group),
                          memory_order_release);
    *free_slots_of(handles, group) = 0;
    return AG_OK;
}

ag_status ag_handles_make(ag_handles *handles, ag_sprite *sprite)
{
    uint64_t offer;
    do {
        /* Relaxed, since the swap checks it. The word is all that an offer is, so it does no harm
         * if it has changed and changed back. */
        while (!(uint32_t)(offer = atomic_load_explicit(&handles->offer, memory_order_relaxed))) {
            ag_mutex_lock(&handles->lock);
            ag_status status = offer_lowest_group(handles);
            ag_mutex_unlock(&handles->lock);
            if (status != AG_OK)
                return status;
        }
        /* [offer] Acquire; pairs with offer_lowest_group(). */
    } while (!atomic_compare_exchange_weak_explicit(&handles->offer, &offer, offer & (offer - 1),
                                                    memory_order_acquire, memory_order_relaxed));
    uint32_t slot = group_in(offer) * GROUP_SLOTS + ag_lowest_bit(offer);
    uint32_t stamp = read_stamp(handles, slot), generation = (stamp >> 1) + 1;
    AG_ASSERT(!(stamp & 1) && generation <= AG_LAST_GENERATION);
    write_stamp(handles, slot, generation << 1 | 1);
    *sprite = ag_sprite_from(handles->tag_bits, generation, slot);
    return AG_OK;
}

bool ag_handles_is_alive(const ag_handles *handles, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    return slot < ag_chunks_count(&handles->stamps) &&
           read_stamp(handles, slot) == ag_present_stamp(handles->tag_bits, sprite);
}

bool ag_handles_any_alive(const ag_handles *handles, uint32_t first, uint32_t count)
{
    uint32_t slots = ag_chunks_count(&handles->stamps), end = AG_MIN(first + count, slots);
    for (uint32_t slot = first; slot < end; slot++)
        if (read_stamp(handles, slot) & 1)
            return true;
    return false;
}

void ag_handles_kill(ag_handles *handles, ag_sprite sprite)
{
    AG_ASSERT(read_stamp(handles, AG_SPRITE_SLOT(sprite)) & 1);
    write_stamp(handles, AG_SPRITE_SLOT(sprite), ag_sprite_generation(sprite) << 1);
}

void ag_handles_recycle_many(ag_handles *handles, const ag_sprite *sprites, size_t count)
{
    ag_mutex_lock(&handles->lock);
    /* These may be lower than what is on offer. Relaxed, since the lock orders its slots. */
    uint64_t offer = atomic_exchange_explicit(&handles->offer, 0, memory_order_relaxed);
    if ((uint32_t)offer)
        mark_free(handles, group_in(offer), (uint32_t)offer);
    for (size_t at = 0; at < count; at++) {
        uint32_t slot = AG_SPRITE_SLOT(sprites[at]), generation = ag_sprite_generation(sprites[at]);
        AG_ASSERT(read_stamp(handles, slot) == generation << 1);
        if (generation < AG_LAST_GENERATION)
            mark_free(handles, slot / GROUP_SLOTS, UINT32_C(1) << slot % GROUP_SLOTS);
    }
    /* [recyclings] Release; pairs with ag_handles_recyclings(). */
    atomic_store_explicit(&handles->recyclings, ag_handles_recyclings(handles) + 1,
                          memory_order_release);
    ag_mutex_unlock(&handles->lock);
}

const char *ag_handles_validate(const ag_handles *handles)
{
    uint64_t offer = atomic_load(&handles->offer);
    AG_VERIFY(atomic_load(&tags.users[handles->tag_bits >> AG_TAG_SHIFT]));
    AG_VERIFY(!(uint32_t)offer || group_in(offer) < handles->group_count);
    for (uint32_t group = 0; group < handles->group_count; group++) {
        uint32_t listed = *free_slots_of(handles, group), word = group / WORD_GROUPS;
        uint32_t offered = group == group_in(offer) ? (uint32_t)offer : 0;
        AG_VERIFY((handles->free_groups[word] >> group % WORD_GROUPS & 1) == (listed != 0));
        AG_VERIFY(!listed || word >= handles->first_free_word);
        AG_VERIFY(!(listed & offered));
        for (uint32_t at = 0; at < GROUP_SLOTS; at++) {
            uint32_t stamp = read_stamp(handles, group * GROUP_SLOTS + at);
            bool can_be_used = !(stamp & 1) && stamp >> 1 < AG_LAST_GENERATION;
            AG_VERIFY(((listed | offered) >> at & 1) == can_be_used);
        }
    }
    return NULL;
}
