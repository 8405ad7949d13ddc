/* The simplest rivals: arrays indexed by slot, which answer exactly as a snapshot does. */
#ifndef BENCH_RIVALS_FLAT_H
#define BENCH_RIVALS_FLAT_H

#include "common/grid.h"

typedef float flat_float4 __attribute__((vector_size(16)));
typedef int32_t flat_int4 __attribute__((vector_size(16)));
typedef uint16_t flat_short8 __attribute__((vector_size(16)));

/* As large as a record of atlasgate's: the UVs are worked out at each lookup. */
typedef struct flat_record {
    uint16_t x, y, width, height;
    uint64_t handle;
    /* The end of an ag_location. */
    uint64_t user_data;
    uint32_t page_id;
    uint16_t page_index;
    uint8_t levels, flags;
} flat_record;

/* A cache line with the answer ready: a lookup only checks the handle and copies. */
typedef struct flat_answer {
    _Alignas(64) ag_location location;
    uint64_t handle;
} flat_answer;

typedef struct flat {
    uint32_t slots;
    flat_record *records;
    flat_answer *answers;
    flat_float4 page_sizes[AG_MAX_PAGES]; /* width, height, width, height */
} flat;

/* A copy of the grid's newest snapshot. */
flat *flat_create(const sprite_grid *grid);
void flat_destroy(flat *table);

size_t flat_lookup_records(const flat *table, const ag_sprite *sprites, size_t count,
                           ag_location *locations);
size_t flat_lookup_answers(const flat *table, const ag_sprite *sprites, size_t count,
                           ag_location *locations);

/* Copies out `answer`, which may be NULL, if it is the sprite's. */
static inline bool flat_give(const flat_answer *answer, ag_sprite sprite, ag_location *location)
{
    if (!answer || answer->handle != sprite.bits) {
        *location = (ag_location){.flags = AG_LOCATION_GONE};
        return false;
    }
    *location = answer->location;
    return true;
}

static inline bool flat_lookup(const flat *table, ag_sprite sprite, ag_location *location)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    return flat_give(slot < table->slots ? &table->answers[slot] : NULL, sprite, location);
}

#endif
