#include "flat.h"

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

flat *flat_create(const scene *world)
{
    flat *table = must_allocate(1, sizeof *table);
    const ag_snapshot *snapshot = ag_read_begin(world->mapping);
    table->slots = ag_snapshot_table_rows(snapshot);
    table->records = must_allocate(table->slots, sizeof *table->records);
    table->answers = must_allocate(table->slots, sizeof *table->answers);
    for (uint32_t i = 0; i < world->count; i++) {
        ag_location location;
        MUST(ag_snapshot_lookup(snapshot, world->sprites[i], &location));
        store(table, world->sprites[i], &location);
        const ag_page *page = &world->pages[location.page_index];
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

size_t flat_lookup_records(const flat *restrict table, const ag_sprite *sprites, size_t count,
                           ag_location *restrict locations)
{
    size_t visible = 0, i = 0;
    for (size_t end = count_to_prefetch(table, count); i < end; i++) {
        __builtin_prefetch(&table->records[AG_SPRITE_SLOT(sprites[i + AHEAD])]);
        visible += look_up_record(table, sprites[i], &locations[i]);
    }
    for (; i < count; i++)
        visible += look_up_record(table, sprites[i], &locations[i]);
    return visible;
}

size_t flat_lookup_answers(const flat *restrict table, const ag_sprite *sprites, size_t count,
                           ag_location *restrict locations)
{
    size_t visible = 0, i = 0;
    for (size_t end = count_to_prefetch(table, count); i < end; i++) {
        __builtin_prefetch(&table->answers[AG_SPRITE_SLOT(sprites[i + AHEAD])]);
        visible += flat_lookup(table, sprites[i], &locations[i]);
    }
    for (; i < count; i++)
        visible += flat_lookup(table, sprites[i], &locations[i]);
    return visible;
}
