/* Keeps a set of holes equal to all the maximal free rectangles of a page: those that cannot grow
 * on any side. Whatever fits the page anywhere fits one of them. */
#ifndef AG_LAYOUT_MAXIMAL_H
#define AG_LAYOUT_MAXIMAL_H

#include "layout/free_space/holes.h"

/* What a hole may cover at most, and what it must hold for that bound to be the one that counts. */
typedef struct ag_limit {
    ag_inset most, least;
    const struct ag_limit *inner, *next; /* the first limit directly inside this one; its sibling */
} ag_limit;

typedef struct ag_limits {
    ag_limit *first, *end;
} ag_limits;

/* Scratch memory, shared by all pages. */
typedef struct ag_hole_work {
    ag_heap *heap;
    uint64_t steps; /* all work so far */
    ag_nearby nearby;
    ag_insets made;
    ag_limit *limits;
    size_t limit_capacity;
    ag_limits sides[AG_SIDES];
} ag_hole_work;

void ag_hole_work_release(ag_hole_work *work);

/* Each returns false, with the holes unchanged, if memory runs out. */
bool ag_holes_take(ag_holes *holes, ag_hole_work *work, ag_inset taken);
/* No part of `given` is free. */
bool ag_holes_give(ag_holes *holes, ag_hole_work *work, ag_inset given);

#endif
