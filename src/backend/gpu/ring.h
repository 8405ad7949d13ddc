/* Hands out pieces of a staging buffer. They come back oldest first when the GPU has read them,
 * or newest first when their commands were dropped. */
#ifndef AG_BACKEND_GPU_RING_H
#define AG_BACKEND_GPU_RING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ag_ring {
    size_t size, head, used;
} ag_ring;

/* `*taken` is `bytes` and whatever was skipped at the buffer's end: give that much back. */
static inline bool ag_ring_take(ag_ring *ring, size_t bytes, size_t *offset, size_t *taken)
{
    if (ring->used == 0)
        ring->head = 0;
    size_t skipped = bytes > ring->size - ring->head ? ring->size - ring->head : 0;
    if (skipped + bytes > ring->size - ring->used)
        return false;
    *offset = skipped ? 0 : ring->head;
    *taken = skipped + bytes;
    ring->head = (*offset + bytes) % ring->size;
    ring->used += *taken;
    return true;
}

static inline void ag_ring_return_oldest(ag_ring *ring, size_t taken)
{
    ring->used -= taken;
}

static inline void ag_ring_return_newest(ag_ring *ring, size_t taken)
{
    ring->used -= taken;
    ring->head = (ring->head + ring->size - taken) % ring->size;
}

#endif
