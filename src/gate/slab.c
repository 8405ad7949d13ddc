#include "gate/slab.h"

#include "platform/sanitizer.h"

enum { MOST_CHUNKS = (1 << AG_SLAB_ID_BITS) / AG_SLAB_CHUNK_ITEMS };

static size_t chunk_bytes(const ag_slab *slab)
{
    return AG_SLAB_CHUNK_ITEMS * slab->item_size;
}

void ag_slab_free_spares(ag_slab *slab)
{
    while (slab->spare_count)
        ag_free(slab->heap, slab->spares[--slab->spare_count], chunk_bytes(slab));
}

void ag_slab_release(ag_slab *slab)
{
    ag_slab_free_spares(slab);
    for (uint32_t at = 1; at <= slab->last_chunk; at++)
        ag_free(slab->heap, slab->chunks[at].items, chunk_bytes(slab));
    ag_free(slab->heap, slab->chunks, slab->capacity * sizeof *slab->chunks);
}

bool ag_slab_open_chunk(ag_slab *slab)
{
    if (!slab->first_open) {
        uint32_t next = slab->last_chunk + 1;
        if (next == MOST_CHUNKS || !AG_GROW(slab->heap, slab->chunks, slab->capacity, next + 1))
            return false;
        slab->chunks[next] = (ag_slab_chunk){.free = UINT64_MAX};
        slab->first_open = slab->last_chunk = next;
    }
    ag_slab_chunk *chunk = &slab->chunks[slab->first_open];
    AG_ASSERT(!chunk->items);
    chunk->items = slab->spare_count ? slab->spares[--slab->spare_count]
                                     : ag_alloc_lines(slab->heap, chunk_bytes(slab));
    return chunk->items != NULL;
}

void ag_slab_empty_chunk(ag_slab *slab, ag_slab_chunk *chunk)
{
    if (AG_SANITIZED || slab->spare_count == AG_SLAB_SPARES)
        ag_free(slab->heap, chunk->items, chunk_bytes(slab));
    else
        slab->spares[slab->spare_count++] = chunk->items;
    chunk->items = NULL;
}

const char *ag_slab_validate(const ag_slab *slab, size_t *taken)
{
    uint32_t open = 0;
    *taken = 0;
    for (uint32_t at = 1; at <= slab->last_chunk; at++) {
        const ag_slab_chunk *chunk = &slab->chunks[at];
        AG_VERIFY(!chunk->items == (chunk->free == UINT64_MAX));
        open += chunk->free != 0;
        *taken += ag_count_bits(~chunk->free);
    }
    for (uint32_t at = slab->first_open; at; at = slab->chunks[at].next_open, open--)
        AG_VERIFY(open && at <= slab->last_chunk && slab->chunks[at].free);
    AG_VERIFY(!open);
    return NULL;
}
