#include "layout/holes.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BYTES = AG_BUCKET_HOLES * sizeof(ag_inset) };

void ag_insets_release(ag_insets *list, ag_heap *heap)
{
    ag_free(heap, list->items, list->capacity * sizeof *list->items);
}

void ag_nearby_release(ag_nearby *nearby, ag_heap *heap)
{
    ag_insets_release(&nearby->holes, heap);
    ag_free(heap, nearby->slots, nearby->slot_capacity * sizeof *nearby->slots);
}

/* Buckets past the count keep their memory, as spares. */
void ag_holes_release(ag_holes *set, ag_heap *heap)
{
    for (size_t i = 0; i < set->bucket_capacity; i++)
        ag_free(heap, set->buckets[i].holes, BUCKET_BYTES);
    ag_free(heap, set->buckets, set->bucket_capacity * sizeof *set->buckets);
    ag_free(heap, set->bounds, set->bounds_capacity * sizeof *set->bounds);
}

static bool reserve_buckets(ag_holes *set, ag_heap *heap, size_t more)
{
    size_t count = set->bucket_count + more;
    if (!AG_GROW(heap, set->buckets, set->bucket_capacity, count) ||
        !AG_GROW(heap, set->bounds, set->bounds_capacity, count + AG_SCAN_STEP))
        return false;
    for (ag_bucket *spare = set->buckets + set->bucket_count; more--; spare++) {
        if (!spare->holes)
            spare->holes = ag_alloc_zeroed(heap, BUCKET_BYTES);
        if (!spare->holes)
            return false;
    }
    return true;
}

bool ag_holes_reset(ag_holes *set, ag_heap *heap, ag_inset only)
{
    if (!set->bucket_count && !reserve_buckets(set, heap, 1))
        return false;
    set->misses = (ag_misses){0};
    set->bucket_count = 1;
    set->buckets[0] = (ag_bucket){.holes = set->buckets[0].holes, .count = 1};
    set->buckets[0].holes[0] = set->bounds[0] = only;
    return true;
}

/* Twice the middle of the rectangle along the axis of `side`, less AG_SPAN. */
static int middle(ag_inset inset, int side)
{
    return ag_inset_lane(inset, side) - ag_inset_lane(inset, side + 2);
}

static int distance(ag_inset a, ag_inset b)
{
    return abs(middle(a, AG_LEFT) - middle(b, AG_LEFT)) +
           abs(middle(a, AG_TOP) - middle(b, AG_TOP));
}

static inline bool gather(const ag_holes *set, ag_heap *heap, size_t index, ag_inset halo,
                          ag_nearby *nearby)
{
    const ag_bucket *bucket = &set->buckets[index];
    size_t count = nearby->holes.count;
    if (!ag_insets_reserve(&nearby->holes, heap, AG_BUCKET_HOLES) ||
        !AG_GROW(heap, nearby->slots, nearby->slot_capacity, count + AG_BUCKET_HOLES))
        return false;
    ag_inset *found = nearby->holes.items;
    const ag_inset *holes = bucket->holes;
    size_t hole_count = bucket->count;
    AG_EACH_HOLDING(i, holes, hole_count, halo) {
        found[count] = holes[i];
        nearby->slots[count++] = (uint32_t)(index * AG_BUCKET_HOLES + i);
    }
    nearby->holes.count = count;
    return true;
}

static void prefer_nearer(const ag_holes *set, size_t index, ag_inset place, int *nearest,
                          size_t *home)
{
    int away = distance(set->buckets[index].centre, place);
    *home = away < *nearest ? index : *home;
    *nearest = AG_MIN(*nearest, away);
}

bool ag_holes_near(const ag_holes *set, ag_heap *heap, ag_inset place, ag_nearby *nearby)
{
    ag_inset halo = ag_inset_halo(place);
    nearby->holes.count = nearby->home = 0;
    if (set->bucket_count == 1)
        return gather(set, heap, 0, halo, nearby);
    int nearest = INT32_MAX;
    AG_EACH_HOLDING(i, set->bounds, set->bucket_count, halo) {
        if (!gather(set, heap, i, halo, nearby))
            return false;
        prefer_nearer(set, i, place, &nearest, &nearby->home);
    }
    if (nearest == INT32_MAX)
        for (size_t i = 0; i < set->bucket_count; i++)
            prefer_nearer(set, i, place, &nearest, &nearby->home);
    return true;
}

/* The bucket is not empty. */
static void tighten(ag_holes *set, size_t index)
{
    ag_bucket *bucket = &set->buckets[index];
    set->bounds[index] = ag_scan_bounds(bucket->holes, bucket->count);
    bucket->added = 0;
}

static ag_inset mean_of(const ag_inset *holes, uint32_t count)
{
    const uint64_t alternate = UINT64_C(0x0000ffff0000ffff);
    uint64_t across = 0, down = 0;
    for (uint32_t i = 0; i < count; i++) {
        across += holes[i] & alternate;
        down += holes[i] >> 16 & alternate;
    }
    return (uint32_t)across / count | (uint64_t)((uint32_t)down / count) << 16 |
           (across >> 32) / count << 32 | (down >> 32) / count << 48;
}

/* Reorders so that the first half lies before the second along the axis of `side`. */
static void partition_at_median(ag_inset *holes, int side)
{
    for (int low = 0, high = AG_BUCKET_HOLES - 1; low < high;) {
        int pivot = middle(holes[AG_BUCKET_HOLES / 2], side), up = low, down = high;
        while (up <= down) {
            while (middle(holes[up], side) < pivot)
                up++;
            while (middle(holes[down], side) > pivot)
                down--;
            if (up > down)
                break;
            ag_inset swapped = holes[up];
            holes[up++] = holes[down];
            holes[down--] = swapped;
        }
        low = down < AG_BUCKET_HOLES / 2 ? up : low;
        high = up > AG_BUCKET_HOLES / 2 ? down : high;
    }
}

/* Moves half of a full bucket to a spare, cutting across the axis along which it spreads most. */
static void split(ag_holes *set, size_t index)
{
    enum { HALF = AG_BUCKET_HOLES / 2 };
    ag_bucket *old = &set->buckets[index], *made = &set->buckets[set->bucket_count];
    ag_inset mean = mean_of(old->holes, AG_BUCKET_HOLES);
    int wider = 0;
    for (int i = 0; i < AG_BUCKET_HOLES; i++)
        wider += abs(middle(old->holes[i], AG_LEFT) - middle(mean, AG_LEFT)) -
                 abs(middle(old->holes[i], AG_TOP) - middle(mean, AG_TOP));
    partition_at_median(old->holes, wider > 0 ? AG_LEFT : AG_TOP);
    for (int i = 0; i < HALF; i++)
        made->holes[i] = old->holes[HALF + i];
    old->count = made->count = HALF;
    made->misses = old->misses;
    old->centre = mean_of(old->holes, HALF);
    made->centre = mean_of(made->holes, HALF);
    tighten(set, index);
    tighten(set, set->bucket_count++);
}

static void remove_slot(ag_holes *set, uint32_t slot)
{
    ag_bucket *bucket = &set->buckets[slot / AG_BUCKET_HOLES];
    bucket->holes[slot % AG_BUCKET_HOLES] = bucket->holes[--bucket->count];
}

static void drop_if_empty(ag_holes *set, size_t index)
{
    if (index >= set->bucket_count || set->buckets[index].count || set->bucket_count == 1)
        return;
    ag_bucket spare = set->buckets[index];
    set->buckets[index] = set->buckets[--set->bucket_count];
    set->bounds[index] = set->bounds[set->bucket_count];
    set->buckets[set->bucket_count] = spare;
}

static void add_to_bucket(ag_holes *set, size_t index, const ag_insets *added)
{
    ag_bucket *bucket = &set->buckets[index];
    for (size_t i = 0; i < added->count; i++) {
        if (bucket->count == AG_BUCKET_HOLES)
            split(set, index);
        bucket->holes[bucket->count++] = added->items[i];
        set->bounds[index] = ag_inset_join(set->bounds[index], added->items[i]);
        ag_misses_refute(&bucket->misses, ag_inset_size(added->items[i]));
    }
    bucket->added += (uint32_t)added->count;
    if (bucket->added > AG_BUCKET_HOLES / 2)
        tighten(set, index);
}

bool ag_holes_replace(ag_holes *set, ag_heap *heap, const ag_nearby *nearby, size_t removed,
                      const ag_insets *added, bool grown)
{
    bool may_split = set->buckets[nearby->home].count + added->count > AG_BUCKET_HOLES;
    if (may_split && !reserve_buckets(set, heap, 1 + added->count / (AG_BUCKET_HOLES / 2)))
        return false;
    for (size_t i = removed; i--;)
        remove_slot(set, nearby->slots[i]);
    for (size_t i = 0; grown && i < added->count; i++)
        ag_misses_refute(&set->misses, ag_inset_size(added->items[i]));
    if (set->bucket_count == 1 && !may_split) {
        /* A lone bucket needs no bounds, and has the set's misses. */
        ag_bucket *only = set->buckets;
        memcpy(only->holes + only->count, added->items, added->count * sizeof *added->items);
        only->count += (uint32_t)added->count;
        only->misses = set->misses;
        return true;
    }
    add_to_bucket(set, nearby->home, added);
    for (size_t i = removed; i--;)
        drop_if_empty(set, nearby->slots[i] / AG_BUCKET_HOLES);
    return true;
}

/* A size as small as can be that misses for the same reason as `size`. */
static ag_size least_miss(const ag_bucket *bucket, ag_size size)
{
    size.height = 1 + ag_scan_longest(bucket->holes, bucket->count, AG_TOP, size.width);
    size.width = 1 + ag_scan_longest(bucket->holes, bucket->count, AG_LEFT, size.height);
    return size;
}

size_t ag_bucket_fitting(ag_bucket *bucket, ag_size size, ag_inset *found)
{
    if (ag_misses_within(&bucket->misses, size))
        return 0;
    size_t count = 0;
    for (size_t first = 0; first < bucket->count; first += AG_SCAN_MOST)
        AG_EACH_BIT(bit, ag_scan_fitting(bucket->holes + first, bucket->count - first, size))
            found[count++] = bucket->holes[first + bit];
    if (!count)
        ag_misses_add(&bucket->misses, least_miss(bucket, size));
    return count;
}

void ag_holes_note_miss(ag_holes *set, ag_size size)
{
    ag_size everywhere = {1, 1};
    for (size_t i = 0; i < set->bucket_count; i++) {
        const ag_misses *misses = &set->buckets[i].misses;
        ag_size miss = ag_misses_pick(misses, ag_misses_within(misses, size));
        everywhere.width = AG_MAX(everywhere.width, miss.width);
        everywhere.height = AG_MAX(everywhere.height, miss.height);
    }
    ag_misses_add(&set->misses, everywhere);
}
