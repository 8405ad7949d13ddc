/* The free space of one page, as all of its maximal free rectangles. */
#ifndef AG_LAYOUT_SPACE_H
#define AG_LAYOUT_SPACE_H

#include "base/heap.h"
#include "layout/inset.h"

typedef struct ag_space {
    ag_inset *holes;
    size_t count, capacity;
} ag_space;

void ag_space_release(ag_space *space, ag_heap *heap);
/* Each returns false, with nothing changed, if memory runs out. */
bool ag_space_take(ag_space *space, ag_heap *heap, ag_inset taken);
bool ag_space_give(ag_space *space, ag_heap *heap, ag_inset given);
/* The place nearest the top, then the left. */
bool ag_space_find(const ag_space *space, int width, int height, ag_inset *place);

#endif
