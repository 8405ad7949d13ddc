/* From a record to what a reader is told. */
#ifndef AG_MAPPING_LOCATE_H
#define AG_MAPPING_LOCATE_H

#include "mapping/tree.h"

#include <string.h>

typedef int32_t ag_int4 __attribute__((vector_size(16)));

/* A location is written as three vectors: its UVs, its rectangle, and a tail that is the record's
 * head with the page's id and index in place of the stamp and the row. */
enum { AG_TAIL = offsetof(ag_location, user_data), AG_ROW_TAIL = offsetof(ag_page_row, tail) };

#define AG_LIES_IN_TAIL(member, offset) (offsetof(ag_location, member) == AG_TAIL + (offset))
_Static_assert(AG_LIES_IN_TAIL(user_data, offsetof(ag_record, user_data)) &&
                   AG_LIES_IN_TAIL(levels, offsetof(ag_record, levels)) &&
                   AG_LIES_IN_TAIL(flags, offsetof(ag_record, flags)) &&
                   AG_LIES_IN_TAIL(page_id, offsetof(ag_page_row, id) - AG_ROW_TAIL) &&
                   AG_LIES_IN_TAIL(page_index, offsetof(ag_page_row, index) - AG_ROW_TAIL),
               "records and page rows line up with a location's tail");

/* One instruction, where gcc makes several of a conversion. */
static inline ag_int4 ag_widen_first_four(ag_short8 values)
{
    const ag_short8 zero = {0};
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        return (ag_int4)__builtin_shufflevector(zero, values, 0, 8, 1, 9, 2, 10, 3, 11);
    return (ag_int4)__builtin_shufflevector(values, zero, 0, 8, 1, 9, 2, 10, 3, 11);
}

static inline void ag_locate_visible(const ag_page_row *pages, const ag_record *record,
                                     ag_location *location)
{
    const ag_page_row *page = &pages[record->page_row];
    ag_short8 head, boxes;
    memcpy(&head, record, sizeof head);
    memcpy(&boxes, (const char *)record + offsetof(ag_record, rect), sizeof boxes);

    ag_int4 rect = ag_widen_first_four(boxes);
    ag_int4 edges = rect + __builtin_shufflevector((ag_int4){0}, rect, 0, 1, 4, 5);
    /* Divided, since a reciprocal is inexact unless the side is a power of two. */
    ag_float4 uv = __builtin_convertvector(edges, ag_float4) / page->size;
    const ag_short8 own = {0xffff, 0xffff, 0xffff, 0xffff, 0, 0, 0, 0xffff};
    ag_short8 tail = (head & own) | page->tail;

    memcpy(location, &uv, sizeof uv);
    memcpy(&location->rect, &rect, sizeof rect);
    memcpy((char *)location + AG_TAIL, &tail, sizeof tail);
}

/* For a sprite that the snapshot does not show: AG_PENDING or AG_STALE_HANDLE. */
ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location);

#endif
