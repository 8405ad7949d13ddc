#include "layout/space.h"

void ag_space_release(ag_space *space, ag_heap *heap)
{
    ag_free(heap, space->holes, space->capacity * sizeof *space->holes);
    *space = (ag_space){0};
}

/* Adds `hole` unless one from `first` on holds it, and drops those of them that it holds. */
static void add_maximal(ag_space *space, size_t first, ag_inset hole)
{
    for (size_t i = first; i < space->count; i++)
        if (ag_inset_holds(space->holes[i], hole))
            return;
    for (size_t i = space->count; i-- > first;)
        if (ag_inset_holds(hole, space->holes[i]))
            space->holes[i] = space->holes[--space->count];
    space->holes[space->count++] = hole;
}

/* Moves the holes that hold `probe` to the end, and returns where they start. */
static size_t gather(ag_space *space, ag_inset probe)
{
    size_t first = space->count;
    for (size_t i = first; i-- > 0;) {
        ag_inset hole = space->holes[i];
        if (ag_inset_holds(hole, probe)) {
            space->holes[i] = space->holes[--first];
            space->holes[first] = hole;
        }
    }
    return first;
}

static void close_gap(ag_space *space, size_t first, size_t end)
{
    while (end < space->count)
        space->holes[first++] = space->holes[end++];
    space->count = first;
}

bool ag_space_take(ag_space *space, ag_heap *heap, ag_inset taken)
{
    size_t first = gather(space, ag_inset_halo(taken)), end = space->count;
    if (!AG_GROW(heap, space->holes, space->capacity, end + AG_SIDES * (end - first)))
        return false;
    for (size_t i = first; i < end; i++) {
        ag_inset hole = space->holes[i];
        if (!ag_inset_overlap(hole, taken)) {
            add_maximal(space, end, hole);
            continue;
        }
        for (int side = 0; side < AG_SIDES; side++) {
            int edge = ag_inset_lane(taken, side);
            if (ag_inset_lane(hole, side) < edge)
                add_maximal(space, end, ag_inset_with(hole, side ^ 2, AG_SPAN - edge));
        }
    }
    close_gap(space, first, end);
    return true;
}

/* Adds the rectangle that runs through both along the axis of `side`, if there is one. */
static void add_bridge(ag_space *space, size_t first, ag_inset a, ag_inset b, int side)
{
    ag_inset meet = ag_inset_meet(a, b), join = ag_inset_join(a, b);
    if (ag_inset_lane(meet, side) + ag_inset_lane(meet, side + 2) > AG_SPAN ||
        ag_inset_lane(meet, side ^ 1) + ag_inset_lane(meet, (side ^ 1) + 2) >= AG_SPAN)
        return;
    meet = ag_inset_with(meet, side, ag_inset_lane(join, side));
    add_maximal(space, first, ag_inset_with(meet, side + 2, ag_inset_lane(join, side + 2)));
}

bool ag_space_give(ag_space *space, ag_heap *heap, ag_inset given)
{
    size_t first = gather(space, ag_inset_halo(given)), end = space->count;
    if (!AG_GROW(heap, space->holes, space->capacity, end + 1))
        return false;
    space->holes[space->count++] = given;
    for (size_t i = first; i < end; i++) {
        size_t known = space->count;
        if (!AG_GROW(heap, space->holes, space->capacity, known + 3 * (known - end) + 1)) {
            space->count = end;
            return false;
        }
        for (size_t j = end; j < known; j++)
            space->holes[space->count++] = space->holes[j];
        for (size_t j = end; j < known; j++) {
            add_bridge(space, known, space->holes[i], space->holes[j], AG_LEFT);
            add_bridge(space, known, space->holes[i], space->holes[j], AG_TOP);
        }
        add_maximal(space, known, space->holes[i]);
        close_gap(space, end, known);
    }
    close_gap(space, first, end);
    return true;
}

bool ag_space_find(const ag_space *space, int width, int height, ag_inset *place)
{
    uint32_t best = UINT32_MAX;
    for (size_t i = 0; i < space->count; i++) {
        ag_inset hole = space->holes[i];
        if (ag_inset_width(hole) >= width && ag_inset_height(hole) >= height)
            best = AG_MIN(best, (uint32_t)hole);
    }
    if (best == UINT32_MAX)
        return false;
    *place = ag_inset_at(ag_inset_lane(best, AG_LEFT), ag_inset_lane(best, AG_TOP), width, height);
    return true;
}
