#include "layout/free_space/maximal.h"

void ag_hole_work_release(ag_hole_work *work)
{
    ag_nearby_release(&work->nearby, work->heap);
    ag_insets_release(&work->made, work->heap);
    ag_free(work->heap, work->limits, work->limit_capacity * sizeof *work->limits);
}

/* The sides of `hole` that are all that keeps one of `others` from holding it. */
static inline uint64_t sides_that_set_apart(ag_inset hole, const ag_inset *others, size_t count)
{
    uint64_t sides = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t beyond = ag_inset_beyond(hole, others[i]);
        sides |= (beyond & (beyond - 1)) ? 0 : beyond;
    }
    return sides;
}

/* A hole that `taken` overlaps leaves up to four pieces, each with one side pulled back to an edge
 * of `taken`. Every hole nearby reaches that edge too, so the piece is maximal unless that one side
 * was all that set the hole apart from another. */
bool ag_holes_take(ag_holes *holes, ag_hole_work *work, ag_inset taken)
{
    ag_nearby *nearby = &work->nearby;
    work->made.count = 0;
    if (!ag_holes_near(holes, work->heap, taken, nearby) ||
        !ag_insets_reserve(&work->made, work->heap, AG_SIDES * nearby->holes.count))
        return false;
    ag_inset *around = nearby->holes.items, *made = work->made.items;
    ag_inset inverse = ag_inset_inverse(taken), edges = inverse + AG_LANE_ONES;
    size_t cut = 0, count = 0, near_count = nearby->holes.count;
    AG_EACH_HOLDING(i, around, near_count, inverse) {
        ag_inset hole = around[i];
        uint64_t pulled = ag_opposite_sides(ag_inset_beyond(hole, taken)) &
                          ~sides_that_set_apart(hole, around, near_count);
        /* Without branches, since none of them could be predicted. */
        AG_UNROLL_8
        for (int side = 0; side < AG_SIDES; side++) {
            made[count] = hole ^ ((hole ^ edges) & ag_lane_mask(side));
            count += ag_has_side(pulled, side);
        }
        nearby->slots[cut++] = nearby->slots[i];
    }
    work->made.count = count;
    work->steps += AG_STEPS_OF_TAKE + nearby->steps + cut * near_count / 8;
    return ag_holes_replace(holes, work->heap, nearby, cut, &work->made, false);
}

/* Ends a list without a test for NULL. It holds nothing. */
static const ag_limit no_limit = {.most = AG_NOWHERE, .next = &no_limit};

/* A new hole overlaps `given`, and what it has beyond each side of `given` lies in an old hole that
 * touches that side. So each side offers a list of limits: the side itself, and each neighbour
 * there, left open toward `given`. A new hole is where four limits meet. */
static bool list_limits(ag_hole_work *work, ag_inset given)
{
    const ag_insets *around = &work->nearby.holes;
    ag_inset inverse = ag_inset_inverse(given);
    if (!AG_GROW(work->heap, work->limits, work->limit_capacity, AG_SIDES * (1 + around->count)))
        return false;
    for (int side = 0; side < AG_SIDES; side++) {
        ag_limit *own = work->limits + side * (1 + around->count);
        *own = (ag_limit){.most = ag_inset_with(0, side, ag_inset_lane(given, side)),
                          .least = inverse,
                          .inner = &no_limit};
        work->sides[side] = (ag_limits){own, own + 1};
    }
    for (size_t i = 0; i < around->count; i++) {
        uint64_t apart = ag_inset_beyond(inverse, around->items[i]);
        int facing = (int)ag_lowest_bit(apart) / 16;
        ag_limits *limits = &work->sides[facing ^ 2];
        limits->end->most = ag_inset_with(around->items[i], facing, 0);
        limits->end->inner = &no_limit;
        limits->end += !(apart & (apart - 1)); /* not if it touches only a corner */
    }
    return true;
}

/* The limits of a side are nested, and the narrower ones reach further. A narrow one is of use only
 * to a hole that reaches further than any limit around it would allow. */
static inline void rank_limits(ag_limits limits, int side)
{
    uint64_t own_lane = ag_lane_mask(side);
    for (ag_limit *limit = limits.first + 1; limit < limits.end; limit++) {
        /* Each candidate is its reach above its index, so that the least is found without a branch.
         */
        uint64_t nearest = (uint64_t)ag_inset_lane(limits.first->most, side) << 32;
        for (const ag_limit *other = limits.first + 1; other < limits.end; other++) {
            bool encloses = ag_inset_beyond(limit->most, other->most) == (own_lane & AG_LANE_SIGNS);
            uint64_t candidate =
                (uint64_t)ag_inset_lane(other->most, side) << 32 | (uint64_t)(other - limits.first);
            nearest = AG_MIN(nearest, candidate | ((uint64_t)encloses - 1));
        }
        ag_limit *around = limits.first + (uint32_t)nearest;
        limit->least = (limits.first->least & ~own_lane) |
                       ((around->most & own_lane) - (own_lane & AG_LANE_ONES));
        limit->next = around->inner;
        around->inner = limit;
    }
}

static inline bool is_possible(ag_inset most, ag_inset least)
{
    bool empty = (most + (most >> 32)) & 0x80008000U;
    return ag_inset_holds(most, least) & !empty;
}

/* Whether a limit inside this one would let `hole` grow. */
static inline bool inner_allows(const ag_limit *limit, ag_inset hole)
{
    const ag_limit *inner = limit->inner;
    bool allows = ag_inset_holds(inner->most, hole);
    while ((inner = inner->next) != &no_limit)
        allows |= ag_inset_holds(inner->most, hole);
    return allows;
}

/* Adds each maximal hole that has this left and right limit. */
static inline void close_bar(ag_hole_work *work, const ag_limit *left, const ag_limit *right)
{
    ag_limits tops = work->sides[AG_TOP], bottoms = work->sides[AG_BOTTOM];
    ag_inset bar = ag_inset_meet(left->most, right->most),
             bar_least = ag_inset_join(left->least, right->least);
    ag_inset *made = work->made.items + work->made.count;
    for (const ag_limit *top = tops.first; top < tops.end; top++) {
        ag_inset upper_least = ag_inset_join(bar_least, top->least);
        if (!is_possible(ag_inset_meet(bar, top->most), upper_least))
            continue;
        for (const ag_limit *bottom = bottoms.first; bottom < bottoms.end; bottom++) {
            ag_inset post = ag_inset_meet(top->most, bottom->most), hole = ag_inset_meet(bar, post);
            if (!is_possible(hole, ag_inset_join(upper_least, bottom->least)))
                continue;
            /* A side can only grow if its own limit, alone, is what stops it. */
            uint64_t by_bar = ag_inset_beyond(post, bar), by_post = ag_inset_beyond(bar, post);
            bool grows = (ag_has_side(by_post, AG_BOTTOM) && inner_allows(bottom, hole)) ||
                         (ag_has_side(by_post, AG_TOP) && inner_allows(top, hole)) ||
                         (ag_has_side(by_bar, AG_RIGHT) && inner_allows(right, hole)) ||
                         (ag_has_side(by_bar, AG_LEFT) && inner_allows(left, hole));
            *made = hole;
            made += !grows;
        }
    }
    work->made.count = (size_t)(made - work->made.items);
}

static bool meet_limits(ag_hole_work *work)
{
    const ag_limits *sides = work->sides;
    size_t per_bar = (size_t)((sides[AG_TOP].end - sides[AG_TOP].first) *
                              (sides[AG_BOTTOM].end - sides[AG_BOTTOM].first));
    AG_UNROLL_8
    for (int side = 0; side < AG_SIDES; side++)
        rank_limits(sides[side], side);
    work->made.count = 0;
    work->steps += (size_t)((sides[AG_LEFT].end - sides[AG_LEFT].first) *
                            (sides[AG_RIGHT].end - sides[AG_RIGHT].first)) /
                   8;
    for (const ag_limit *left = sides[AG_LEFT].first; left < sides[AG_LEFT].end; left++)
        for (const ag_limit *right = sides[AG_RIGHT].first; right < sides[AG_RIGHT].end; right++) {
            if (!is_possible(ag_inset_meet(left->most, right->most),
                             ag_inset_join(left->least, right->least)))
                continue;
            if (!ag_insets_reserve(&work->made, work->heap, per_bar))
                return false;
            close_bar(work, left, right);
            work->steps += per_bar / 4;
        }
    return true;
}

bool ag_holes_give(ag_holes *holes, ag_hole_work *work, ag_inset given)
{
    ag_nearby *nearby = &work->nearby;
    ag_insets *made = &work->made;
    if (!ag_holes_near(holes, work->heap, given, nearby) || !list_limits(work, given) ||
        !meet_limits(work))
        return false;
    size_t swallowed = 0;
    work->steps += AG_STEPS_OF_GIVE + nearby->steps +
                   nearby->holes.count * nearby->holes.count / 4 + 2 * made->count;
    for (size_t i = 0; i < nearby->holes.count; i++) {
        uint64_t holders = 0;
        for (size_t first = 0; first < made->count; first += AG_SCAN_MOST)
            holders |=
                ag_scan_holding(made->items + first, made->count - first, nearby->holes.items[i]);
        nearby->slots[swallowed] = nearby->slots[i];
        swallowed += holders != 0;
    }
    return ag_holes_replace(holes, work->heap, nearby, swallowed, made, true);
}
