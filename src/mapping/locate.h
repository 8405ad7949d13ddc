/* From a record to what a reader is told. */
#ifndef AG_MAPPING_LOCATE_H
#define AG_MAPPING_LOCATE_H

#include "mapping/tree.h"

#include <string.h>

typedef float ag_float4 __attribute__((vector_size(16)));
typedef int32_t ag_int4 __attribute__((vector_size(16)));

static inline void ag_locate_visible(const ag_snapshot *snapshot, const ag_record *record,
                                     ag_location *location)
{
    const ag_page_row *page = &snapshot->pages[record->page_row];
    ag_box box = record->rect;
    ag_int4 rect = {box.x, box.y, box.width, box.height};
    ag_int4 edges = rect + __builtin_shufflevector((ag_int4){0}, rect, 0, 1, 4, 5);
    ag_float4 size;
    memcpy(&size, page->size, sizeof size);
    /* Divided, since a reciprocal is inexact unless the side is a power of two. */
    ag_float4 uv = __builtin_convertvector(edges, ag_float4) / size;
    memcpy(location, &uv, sizeof uv);
    memcpy(&location->rect, &rect, sizeof rect);
    location->user_data = record->user_data;
    location->page_id = page->id;
    location->page_index = page->index;
    location->levels = record->levels;
    location->flags = record->flags;
}

/* For a sprite that the snapshot does not show: AG_PENDING or AG_STALE_HANDLE. */
ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location);

#endif
