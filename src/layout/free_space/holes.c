#include "layout/free_space/holes.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BYTES = AG_BUCKET_HOLES * sizeof(ag_inset), FEW_HOLES = 3 };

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
    ag_free(heap, set->groups, set->group_capacity * sizeof *set->groups);
    ag_free(heap, set->bounds, set->bounds_capacity * sizeof *set->bounds);
}

static bool reserve_buckets(ag_holes *set, ag_heap *heap, size_t more)
{
    size_t count = set->bucket_count + more;
    if (!AG_GROW(heap, set->buckets, set->bucket_capacity, count) ||
        !AG_GROW(heap, set->groups, set->group_capacity, 1 + count / AG_GROUP_BUCKETS) ||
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
    for (size_t i = 1; i < set->bucket_capacity && set->buckets[i].holes; i++) {
        ag_free(heap, set->buckets[i].holes, BUCKET_BYTES);
        set->buckets[i].holes = NULL;
    }
    set->misses = (ag_misses){0};
    set->bucket_count = 1;
    set->buckets[0] = (ag_bucket){.holes = set->buckets[0].holes, .count = 1};
    set->buckets[0].holes[0] = set->bounds[0] = only;
    return true;
}

/* Twice the middle of the rectangle along the axis of `side`, less AG_SPAN. */
static int middle(ag_inset inset, int side)
{
    return ag_inset_lane(inset, side) - ag_inset_lane(inset, side ^ 2);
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
    nearby->steps += 1 + hole_count / AG_HOLES_IN_STEP + count - nearby->holes.count;
    nearby->holes.count = count;
    return true;
}

static void tighten(ag_holes *set, size_t index)
{
    ag_bucket *bucket = &set->buckets[index];
    if (bucket->count)
        set->bounds[index] = ag_scan_bounds(bucket->holes, bucket->count);
    bucket->loose = false;
}

static void prefer_nearer(const ag_holes *set, size_t index, ag_inset place, int *nearest,
                          size_t *home)
{
    int away = distance(set->buckets[index].centre, place);
    *home = away < *nearest ? index : *home;
    *nearest = AG_MIN(*nearest, away);
}

bool ag_holes_near(ag_holes *set, ag_heap *heap, ag_inset place, ag_nearby *nearby)
{
    ag_inset halo = ag_inset_halo(place);
    nearby->holes.count = nearby->home = 0;
    nearby->steps = set->bucket_count / AG_HOLES_IN_STEP;
    if (set->bucket_count == 1)
        return gather(set, heap, 0, halo, nearby);
    int nearest = INT32_MAX;
    AG_EACH_HOLDING(i, set->bounds, set->bucket_count, halo) {
        size_t before = nearby->holes.count;
        if (!gather(set, heap, i, halo, nearby))
            return false;
        if (nearby->holes.count == before && set->buckets[i].loose)
            tighten(set, i);
        prefer_nearer(set, i, place, &nearest, &nearby->home);
    }
    if (nearest == INT32_MAX)
        for (size_t i = 0; i < set->bucket_count; i++)
            prefer_nearer(set, i, place, &nearest, &nearby->home);
    return true;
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

/* Moves half of a full bucket to a spare, along the axis of the side that varies most. */
static void split(ag_holes *set, size_t index)
{
    enum { HALF = AG_BUCKET_HOLES / 2 };
    ag_bucket *old = &set->buckets[index], *made = &set->buckets[set->bucket_count];
    ag_inset mean = mean_of(old->holes, AG_BUCKET_HOLES);
    int spread[AG_SIDES] = {0}, widest = 0;
    for (int side = 0; side < AG_SIDES; side++) {
        for (int i = 0; i < AG_BUCKET_HOLES; i++)
            spread[side] += abs(ag_inset_lane(old->holes[i], side) - ag_inset_lane(mean, side));
        widest = spread[side] > spread[widest] ? side : widest;
    }
    partition_at_median(old->holes, widest);
    for (int i = 0; i < HALF; i++)
        made->holes[i] = old->holes[HALF + i];
    old->count = made->count = HALF;
    made->misses = old->misses;
    set->groups[set->bucket_count / AG_GROUP_BUCKETS] = (ag_misses){0};
    old->centre = mean_of(old->holes, HALF);
    made->centre = mean_of(made->holes, HALF);
    tighten(set, index);
    tighten(set, set->bucket_count++);
}

static void remove_slot(ag_holes *set, uint32_t slot)
{
    ag_bucket *bucket = &set->buckets[slot / AG_BUCKET_HOLES];
    bucket->holes[slot % AG_BUCKET_HOLES] = bucket->holes[--bucket->count];
    bucket->loose = true;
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
        ag_misses_refute(&set->groups[index / AG_GROUP_BUCKETS], ag_inset_size(added->items[i]));
    }
}

/* The last bucket takes its index. */
static void drop_bucket(ag_holes *set, size_t index)
{
    ag_bucket spare = set->buckets[index];
    set->buckets[index] = set->buckets[--set->bucket_count];
    set->bounds[index] = set->bounds[set->bucket_count];
    set->buckets[set->bucket_count] = spare;
    set->groups[index / AG_GROUP_BUCKETS] = (ag_misses){0};
}

/* A bucket that is all but empty goes into `home`. Merging sooner would blur the buckets' bounds.
 */
static void merge_if_low(ag_holes *set, size_t index, size_t *home)
{
    if (index >= set->bucket_count || index == *home)
        return;
    const ag_bucket *low = &set->buckets[index];
    if (low->count > FEW_HOLES || low->count + set->buckets[*home].count > AG_BUCKET_HOLES)
        return;
    add_to_bucket(set, *home, &(ag_insets){.items = low->holes, .count = low->count});
    drop_bucket(set, index);
    *home = *home == set->bucket_count ? index : *home;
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
    size_t home = nearby->home, last = SIZE_MAX;
    for (size_t i = removed; i--; last = nearby->slots[i] / AG_BUCKET_HOLES)
        if (nearby->slots[i] / AG_BUCKET_HOLES != last)
            merge_if_low(set, nearby->slots[i] / AG_BUCKET_HOLES, &home);
    return true;
}

/* A size as small as can be that misses for the same reason as `size`. */
static ag_size least_miss(const ag_bucket *bucket, ag_size size)
{
    size.height = 1 + ag_scan_longest(bucket->holes, bucket->count, AG_TOP, size.width);
    size.width = 1 + ag_scan_longest(bucket->holes, bucket->count, AG_LEFT, size.height);
    return size;
}

size_t ag_bucket_fitting(ag_bucket *bucket, ag_size size, ag_inset *found, size_t *steps)
{
    if (ag_misses_within(&bucket->misses, size))
        return 0;
    size_t count = 0;
    for (size_t first = 0; first < bucket->count; first += AG_SCAN_MOST)
        AG_EACH_BIT(bit, ag_scan_fitting(bucket->holes + first, bucket->count - first, size))
            found[count++] = bucket->holes[first + bit];
    if (!count)
        ag_misses_add(&bucket->misses, least_miss(bucket, size));
    *steps += 2 + count / 2 + (count ? 1 : 3) * bucket->count / AG_HOLES_IN_STEP;
    return count;
}

/* The least size known to miss in all of a group's buckets, which `size` has. */
static ag_size miss_of_group(const ag_holes *set, size_t group, ag_size size)
{
    ag_size miss = {1, 1};
    size_t first = group * AG_GROUP_BUCKETS,
           end = AG_MIN(first + AG_GROUP_BUCKETS, set->bucket_count);
    for (const ag_bucket *bucket = set->buckets + first; bucket < set->buckets + end; bucket++)
        miss = ag_misses_widen(&bucket->misses, ag_misses_within(&bucket->misses, size), miss);
    return miss;
}

static ag_size miss_of_set(const ag_holes *set, ag_size size)
{
    if (set->bucket_count <= AG_GROUP_BUCKETS)
        return miss_of_group(set, 0, size);
    ag_size miss = {1, 1};
    for (size_t i = 0; i * AG_GROUP_BUCKETS < set->bucket_count; i++)
        miss = ag_misses_widen(&set->groups[i], ag_misses_within(&set->groups[i], size), miss);
    return miss;
}

size_t ag_holes_fitting(ag_holes *set, ag_size size, ag_size_search *search)
{
    if (ag_misses_within(&set->misses, size))
        return 0;
    bool grouped = set->bucket_count > AG_GROUP_BUCKETS;
    while (search->next < set->bucket_count) {
        size_t group = search->next / AG_GROUP_BUCKETS, first = group * AG_GROUP_BUCKETS;
        size_t end = AG_MIN(first + AG_GROUP_BUCKETS, set->bucket_count);
        if (grouped && ag_misses_within(&set->groups[group], size)) {
            search->next = end;
            continue;
        }
        while (search->next < end) {
            size_t count = ag_bucket_fitting(&set->buckets[search->next++], size, search->found,
                                             &search->steps);
            if (count) {
                search->until = search->next;
                return count;
            }
        }
        if (grouped && search->until <= first)
            ag_misses_add(&set->groups[group], miss_of_group(set, group, size));
    }
    if (!search->until)
        ag_misses_add(&set->misses, miss_of_set(set, size));
    return 0;
}

size_t ag_holes_fitting_in(ag_holes *set, ag_size size, ag_inset zone, ag_size_search *search)
{
    if (!zone || set->bucket_count == 1)
        return ag_holes_fitting(set, size, search);
    size_t count = 0, first = search->next;
    for (; !count && search->next < set->bucket_count; search->next++)
        if (ag_size_holds(ag_inset_size(ag_inset_meet(set->bounds[search->next], zone)), size))
            count =
                ag_bucket_fitting(&set->buckets[search->next], size, search->found, &search->steps);
    search->steps += (search->next - first) / 4;
    return count;
}
