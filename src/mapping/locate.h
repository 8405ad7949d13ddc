/* From a record to what a reader is told. */
#ifndef AG_MAPPING_LOCATE_H
#define AG_MAPPING_LOCATE_H

#include "mapping/tree.h"
#include "platform/vector.h"

/* A location is written as three vectors: its UVs, its rectangle, and a tail that is the record's
 * head with the page's id and index in place of the stamp and the row. */
enum { AG_TAIL = offsetof(ag_location, user_data), AG_ROW_TAIL = offsetof(ag_page_row, zero) };

#define AG_LIES_IN_TAIL(member, offset) (offsetof(ag_location, member) == AG_TAIL + (offset))
_Static_assert(AG_LIES_IN_TAIL(user_data, offsetof(ag_record, user_data)) &&
                   AG_LIES_IN_TAIL(levels, offsetof(ag_record, levels)) &&
                   AG_LIES_IN_TAIL(flags, offsetof(ag_record, flags)) &&
                   AG_LIES_IN_TAIL(page_id, offsetof(ag_page_row, id) - AG_ROW_TAIL) &&
                   AG_LIES_IN_TAIL(page_index, offsetof(ag_page_row, index) - AG_ROW_TAIL),
               "records and page rows line up with a location's tail");

/* Returns the record's head. */
static inline ag_int4 ag_locate_visible(const ag_page_row *pages, const ag_record *record,
                                        ag_location *location)
{
    const ag_page_row *page = ag_vector_aligned(&pages[record->page_row]);
    ag_int4 rect = ag_int4_load_widened(&record->rect);
    /* Divided, since a reciprocal is inexact unless the side is a power of two. */
    ag_float4 uv = ag_int4_divide(ag_int4_add_low_to_high(rect), page->size);
    static const uint16_t from_record[] = {0xffff, 0xffff, 0xffff, 0xffff, 0, 0, 0, 0xffff};
    ag_int4 head = ag_int4_load(record);
    ag_int4 tail = ag_int4_merge(head, ag_int4_load(from_record),
                                 ag_int4_load((const char *)page + AG_ROW_TAIL));

    memcpy(location, &uv, sizeof uv);
    memcpy(&location->rect, &rect, sizeof rect);
    memcpy((char *)location + AG_TAIL, &tail, sizeof tail);
    return head;
}

/* For a sprite that the snapshot does not show: AG_PENDING or AG_STALE_HANDLE. */
ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location);

#endif
