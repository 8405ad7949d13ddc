/* Keeps the memory of finished requests for the next ones, since a frame's requests are many and
 * much like the last frame's. It keeps about what a few frames use, and so nothing much once the
 * atlas is idle. The caller serializes the calls. */
#ifndef AG_REQUESTS_RECYCLER_H
#define AG_REQUESTS_RECYCLER_H

#include "base/heap.h"

enum { AG_SIZE_CLASSES = 64 };

typedef struct ag_spare_block {
    struct ag_spare_block *next;
    size_t size;
} ag_spare_block;

/* All zeros to start with. */
typedef struct ag_recycler {
    ag_spare_block *spares[AG_SIZE_CLASSES];
    uint64_t stocked, asked; /* a bit for each class: it has spares; it was asked for lately */
    uint64_t unwanted;       /* it was not, in the last whole period */
    size_t bytes;            /* kept */
    size_t bytes_asked;      /* in this frame */
    size_t bytes_a_frame;    /* the most lately */
    uint32_t ticks;
} ag_recycler;

/* Rounds `*size` up to what must be allocated, and returns a block of that size if it has one. */
void *ag_recycler_take(ag_recycler *recycler, size_t *size);
/* Keeps the block, or else adds it to the list `*surplus`. */
void ag_recycler_give(ag_recycler *recycler, void *memory, size_t size, ag_spare_block **surplus);
/* Once a frame. Adds a few of the blocks that are no longer worth keeping to the list. */
void ag_recycler_tick(ag_recycler *recycler, ag_spare_block **surplus);
/* Likewise for any blocks. Returns whether it has more. */
bool ag_recycler_empty(ag_recycler *recycler, ag_spare_block **surplus);
void ag_recycler_release(ag_recycler *recycler, ag_heap *heap);

void ag_free_spare_blocks(ag_heap *heap, ag_spare_block *list);

#endif
