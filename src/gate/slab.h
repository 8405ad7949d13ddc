/* Items of one size that are named by numbers and never move. They come in chunks, each of which
 * is let go with its last item. */
#ifndef AG_GATE_SLAB_H
#define AG_GATE_SLAB_H

#include "base/assert.h"
#include "base/heap.h"
#include "platform/compiler.h"

enum { AG_SLAB_CHUNK_ITEMS = 64, AG_SLAB_SPARES = 16, AG_SLAB_ID_BITS = 28 };

typedef struct ag_slab_chunk {
    char *items;        /* NULL while all are free */
    uint64_t free;      /* a bit for each */
    uint32_t next_open; /* among the chunks that have a free item */
} ag_slab_chunk;

/* All zeros, but for the first two members, to start with. Chunk 0 is not used, so no id is 0. */
typedef struct ag_slab {
    ag_heap *heap;
    size_t item_size;
    ag_slab_chunk *chunks;
    size_t capacity;
    uint32_t last_chunk, first_open;
    uint32_t spare_count;
    char *spares[AG_SLAB_SPARES]; /* the memory of chunks that were emptied */
} ag_slab;

void ag_slab_release(ag_slab *slab);
void ag_slab_free_spares(ag_slab *slab);
/* Sees to it that `first_open` has memory. */
bool ag_slab_open_chunk(ag_slab *slab);
void ag_slab_empty_chunk(ag_slab *slab, ag_slab_chunk *chunk);
/* Also counts the items that are taken. */
const char *ag_slab_validate(const ag_slab *slab, size_t *taken);

/* The size is passed again so that it is a constant here. */
static inline void *ag_slab_at(const ag_slab *slab, uint32_t id, size_t item_size)
{
    return slab->chunks[id / AG_SLAB_CHUNK_ITEMS].items + id % AG_SLAB_CHUNK_ITEMS * item_size;
}

static inline bool ag_slab_is_taken(const ag_slab *slab, uint32_t id)
{
    uint32_t chunk = id / AG_SLAB_CHUNK_ITEMS;
    return chunk && chunk <= slab->last_chunk &&
           !(slab->chunks[chunk].free >> id % AG_SLAB_CHUNK_ITEMS & 1);
}

/* 0 if there is no memory. */
static inline uint32_t ag_slab_take(ag_slab *slab)
{
    if (AG_UNLIKELY(!slab->first_open || !slab->chunks[slab->first_open].items) &&
        !ag_slab_open_chunk(slab))
        return 0;
    ag_slab_chunk *chunk = &slab->chunks[slab->first_open];
    uint32_t id = slab->first_open * AG_SLAB_CHUNK_ITEMS + ag_lowest_bit(chunk->free);
    chunk->free &= chunk->free - 1;
    if (!chunk->free)
        slab->first_open = chunk->next_open;
    return id;
}

static inline void ag_slab_give(ag_slab *slab, uint32_t id)
{
    AG_ASSERT(ag_slab_is_taken(slab, id));
    ag_slab_chunk *chunk = &slab->chunks[id / AG_SLAB_CHUNK_ITEMS];
    if (!chunk->free) {
        chunk->next_open = slab->first_open;
        slab->first_open = id / AG_SLAB_CHUNK_ITEMS;
    }
    chunk->free |= UINT64_C(1) << id % AG_SLAB_CHUNK_ITEMS;
    if (chunk->free == UINT64_MAX)
        ag_slab_empty_chunk(slab, chunk);
}

#endif
