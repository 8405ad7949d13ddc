#include "cache/victims.h"

#include "sync/rcu.h"

/* Of one slice. */
enum { LEAST_SLOTS = 4096, SLOTS_A_VICTIM = 8, TRIES_A_VICTIM = 2 };

static uint64_t *entry_at(const ag_victims *victims, uint32_t index)
{
    return ag_chunks_at(&victims->heap, index, sizeof(uint64_t));
}

static void push(ag_victims *victims, uint64_t entry)
{
    uint32_t at = victims->count++;
    for (; at && *entry_at(victims, (at - 1) / 2) < entry; at = (at - 1) / 2)
        *entry_at(victims, at) = *entry_at(victims, (at - 1) / 2);
    *entry_at(victims, at) = entry;
}

static uint64_t pop(ag_victims *victims)
{
    uint64_t oldest = *entry_at(victims, 0), last = *entry_at(victims, --victims->count);
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < victims->count; at = child) {
        if (child + 1 < victims->count && *entry_at(victims, child + 1) > *entry_at(victims, child))
            child++;
        if (*entry_at(victims, child) <= last)
            break;
        *entry_at(victims, at) = *entry_at(victims, child);
    }
    *entry_at(victims, at) = last;
    return oldest;
}

static void scan(ag_victims *victims, ag_heap *heap, const ag_uses *uses, size_t slots)
{
    uint32_t all = ag_uses_slot_count(uses),
             end = (uint32_t)AG_MIN(victims->next_slot + slots, all);
    /* Outside the section, since the host's allocator may be slow. */
    if (!ag_chunks_reserve(&victims->heap, heap, victims->count + (uint32_t)AG_MIN(slots, all),
                           sizeof(uint64_t)))
        return;
    if (!victims->is_owners)
        ag_rcu_enter();
    for (uint32_t slot = victims->next_slot; slot < end; slot++) {
        ag_sprite sprite;
        ag_use use = ag_uses_read_slot_in_section(uses, slot, &sprite);
        uint64_t age = ag_use_age(use, victims->scan_frame);
        if (ag_use_is_idle(use, victims->scan_frame))
            push(victims, age << AG_SLOT_BITS | slot);
    }
    if (!victims->is_owners)
        ag_rcu_leave();
    victims->next_slot = end < all ? end : 0;
}

static size_t take_oldest(ag_victims *victims, const ag_uses *uses, ag_victim *found, size_t wanted)
{
    size_t count = 0;
    for (size_t tries = TRIES_A_VICTIM * wanted; tries && victims->count && count < wanted;
         tries--) {
        uint64_t oldest = pop(victims);
        ag_victim *next = &found[count];
        next->use = ag_uses_read_slot(uses, oldest % AG_MAX_SPRITES, &next->sprite);
        count += ag_use_may_be_evicted(next->use) &&
                 ag_use_age(next->use, victims->scan_frame) == oldest >> AG_SLOT_BITS;
    }
    return count;
}

size_t ag_victims_find(ag_victims *victims, ag_heap *heap, const ag_uses *uses, uint64_t frame,
                       ag_victim *found, size_t wanted, size_t had)
{
    size_t slots = LEAST_SLOTS + SLOTS_A_VICTIM * wanted;
    victims->has_begun_anew = false;
    if (!victims->next_slot) {
        size_t count = take_oldest(victims, uses, found, wanted - had);
        /* Where so many have been used again, a scan is the quicker way to the rest. One that takes
         * several slices is put off for as long as there is anything to give. */
        if (count == wanted - had || (count && slots < ag_uses_slot_count(uses)))
            return count;
        victims->count = 0;
        victims->scan_frame = frame;
    }
    scan(victims, heap, uses, slots);
    victims->has_begun_anew = !victims->next_slot;
    return victims->next_slot ? 0 : take_oldest(victims, uses, found, wanted);
}

void ag_victims_release(ag_victims *victims, ag_heap *heap)
{
    ag_chunks_release(&victims->heap, heap, sizeof(uint64_t));
    victims->count = victims->next_slot = 0;
}

void ag_victim_list_release(ag_victim_list *list, ag_heap *heap)
{
    ag_free(heap, list->items, list->capacity * sizeof *list->items);
    *list = (ag_victim_list){0};
}
