#include "cache/victims.h"

static void sift_down(ag_victims *victims, size_t at)
{
    uint64_t *heap = victims->heap, entry = heap[at];
    for (size_t child; (child = 2 * at + 1) < victims->count; at = child) {
        if (child + 1 < victims->count && heap[child + 1] > heap[child])
            child++;
        if (heap[child] <= entry)
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static void scan(ag_victims *victims, ag_heap *heap, const ag_uses *uses, uint64_t frame,
                 uint32_t least_age)
{
    victims->scan_frame = frame;
    victims->scan_age = least_age;
    for (uint32_t slot = 0, slots = ag_uses_slot_count(uses); slot < slots; slot++) {
        ag_sprite sprite;
        ag_use use = ag_uses_read_slot(uses, slot, &sprite);
        uint64_t age = ag_use_age(use, frame);
        if (!ag_use_may_be_evicted(use) || age < least_age)
            continue;
        if (!AG_GROW(heap, victims->heap, victims->capacity, victims->count + 1)) {
            ag_victims_start_over(victims);
            return;
        }
        victims->heap[victims->count++] = age << AG_SLOT_BITS | slot;
    }
    for (size_t at = victims->count / 2; at-- > 0;)
        sift_down(victims, at);
}

static ag_use pop_unused(ag_victims *victims, const ag_uses *uses, uint64_t frame,
                         uint32_t least_age, ag_sprite *sprite)
{
    while (victims->count) {
        uint64_t oldest = victims->heap[0], age = oldest >> AG_SLOT_BITS;
        if (age + (frame - victims->scan_frame) < least_age)
            break;
        victims->heap[0] = victims->heap[--victims->count];
        sift_down(victims, 0);
        ag_use use = ag_uses_read_slot(uses, oldest % AG_MAX_SPRITES, sprite);
        if (ag_use_may_be_evicted(use) && ag_use_age(use, victims->scan_frame) == age)
            return use;
    }
    return 0;
}

ag_use ag_victims_next(ag_victims *victims, ag_heap *heap, const ag_uses *uses, uint64_t frame,
                       uint32_t least_age, ag_sprite *sprite)
{
    ag_use use = pop_unused(victims, uses, frame, least_age, sprite);
    bool scanned =
        victims->scan_frame == frame && victims->scan_age && victims->scan_age <= least_age;
    if (use || victims->count || scanned)
        return use;
    scan(victims, heap, uses, frame, least_age);
    return pop_unused(victims, uses, frame, least_age, sprite);
}

void ag_victims_start_over(ag_victims *victims)
{
    victims->count = 0;
    victims->scan_age = 0;
}

void ag_victims_release(ag_victims *victims, ag_heap *heap)
{
    ag_free(heap, victims->heap, victims->capacity * sizeof *victims->heap);
}
