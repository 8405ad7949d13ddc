#include "rivals/flat.h"

#include <stdlib.h>
#include <string.h>

enum { AHEAD = 32, CACHED_SLOTS = 1 << 14 };

static void store(flat *table, ag_sprite sprite, const ag_location *at)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    table->answers[slot] = (flat_answer){*at, sprite.bits};
    table->records[slot] = (flat_record){.handle = sprite.bits,
                                         .user_data = at->user_data,
                                         .x = (uint16_t)at->rect.x,
                                         .y = (uint16_t)at->rect.y,
                                         .width = (uint16_t)at->rect.width,
                                         .height = (uint16_t)at->rect.height,
                                         .page_id = at->page_id,
                                         .page_index = at->page_index,
                                         .levels = at->levels,
                                         .flags = at->flags};
}

flat *flat_create(const sprite_grid *grid)
{
    flat *table = allocate_touched(1, sizeof *table);
    const ag_snapshot *snapshot = ag_read_begin(grid->mapping);
    table->slots = ag_snapshot_table_rows(snapshot);
    table->records = allocate_touched(table->slots, sizeof *table->records);
    table->answers = allocate_touched(table->slots, sizeof *table->answers);
    for (uint32_t i = 0; i < grid->count; i++) {
        ag_location location;
        REQUIRE_OK(ag_snapshot_lookup(snapshot, grid->sprites[i], &location));
        store(table, grid->sprites[i], &location);
        const ag_page *page = &grid->pages[location.page_index];
        float width = (float)page->width, height = (float)page->height;
        table->page_sizes[page->index] = (flat_float4){width, height, width, height};
    }
    ag_read_end(snapshot);
    return table;
}

void flat_destroy(flat *table)
{
    free(table->records);
    free(table->answers);
    free(table);
}

/* Prefetching slows an array that fits the cache, so such a one goes without. */
static size_t count_to_prefetch(const flat *table, size_t count)
{
    return table->slots > CACHED_SLOTS && count > AHEAD ? count - AHEAD : 0;
}

/* In vectors, as atlasgate does it; left to itself the compiler's code is half as fast. */
static inline void expand(const flat *table, const flat_record *record, ag_location *location)
{
    flat_short8 head;
    memcpy(&head, record, sizeof head);
    flat_int4 rect =
        (flat_int4)__builtin_shufflevector(head, (flat_short8){0}, 0, 8, 1, 9, 2, 10, 3, 11);
    flat_int4 edges = rect + __builtin_shufflevector((flat_int4){0}, rect, 0, 1, 4, 5);
    flat_float4 uv =
        __builtin_convertvector(edges, flat_float4) / table->page_sizes[record->page_index];
    memcpy(location, &uv, sizeof uv);
    memcpy(&location->rect, &rect, sizeof rect);
    memcpy((char *)location + offsetof(ag_location, user_data),
           (const char *)record + offsetof(flat_record, user_data), 16);
}

static inline bool look_up_record(const flat *table, ag_sprite sprite, ag_location *location)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    if (__builtin_expect(slot >= table->slots || table->records[slot].handle != sprite.bits, 0))
        return flat_give(NULL, sprite, location);
    expand(table, &table->records[slot], location);
    return true;
}

typedef bool look_up_fn(const flat *table, ag_sprite sprite, ag_location *location);

/* Always inlined, so that `look_up` is too. */
__attribute__((always_inline)) static inline size_t
look_up_all(const flat *restrict table, const void *rows, size_t row_bytes, look_up_fn *look_up,
            const ag_sprite *sprites, size_t count, ag_location *restrict locations)
{
    size_t visible = 0, i = 0;
    for (size_t end = count_to_prefetch(table, count); i < end; i++) {
        __builtin_prefetch((const char *)rows + AG_SPRITE_SLOT(sprites[i + AHEAD]) * row_bytes);
        visible += look_up(table, sprites[i], &locations[i]);
    }
    for (; i < count; i++)
        visible += look_up(table, sprites[i], &locations[i]);
    return visible;
}

size_t flat_lookup_records(const flat *restrict table, const ag_sprite *sprites, size_t count,
                           ag_location *restrict locations)
{
    return look_up_all(table, table->records, sizeof *table->records, look_up_record, sprites,
                       count, locations);
}

size_t flat_lookup_answers(const flat *restrict table, const ag_sprite *sprites, size_t count,
                           ag_location *restrict locations)
{
    return look_up_all(table, table->answers, sizeof *table->answers, flat_lookup, sprites, count,
                       locations);
}
