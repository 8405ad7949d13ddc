/* locate.h for two records at once, whether their sprites are visible or not. */
#ifndef AG_MAPPING_LOCATE_PAIR_H
#define AG_MAPPING_LOCATE_PAIR_H

#include "mapping/locate.h"
#include "platform/wide_vector.h"

/* This puts a stamp's generation where a handle has it. */
enum { AG_STAMP_SHIFT = AG_SLOT_BITS - 1 };

_Static_assert(offsetof(ag_record, stamp) == 2 * sizeof(uint32_t), "a stamp is a third lane");

/* Returns their shifted stamps. */
typedef ag_long2 ag_pair_locator(const ag_page_row *pages, const ag_record *first,
                                 const ag_record *second, ag_location locations[static 2]);

static inline ag_long2 ag_locate_pair(const ag_page_row *pages, const ag_record *first,
                                      const ag_record *second, ag_location locations[static 2])
{
    ag_int4 first_head = ag_locate_visible(pages, first, &locations[0]);
    ag_int4 second_head = ag_locate_visible(pages, second, &locations[1]);
    return ag_long2_from_third_lanes(first_head, second_head, AG_STAMP_SHIFT);
}

#if AG_WIDE_VECTORS
_Static_assert(offsetof(ag_record, rect) == sizeof(ag_int4) && AG_ROW_TAIL == sizeof(ag_int4) &&
                   sizeof(ag_record) == sizeof(ag_wide) && sizeof(ag_page_row) == sizeof(ag_wide),
               "a record and a page row are two halves each");

/* The same with a third fewer loads and stores. */
static inline AG_WIDE ag_long2 ag_locate_pair_wide(const ag_page_row *pages, const ag_record *first,
                                                   const ag_record *second,
                                                   ag_location locations[static 2])
{
    ag_wide a = ag_wide_load(first), a_page = ag_wide_load(&pages[first->page_row]);
    ag_wide b = ag_wide_load(second), b_page = ag_wide_load(&pages[second->page_row]);
    ag_wide rects = ag_wide_widen(ag_wide_highs(a, b));
    ag_wide uvs = ag_wide_divide(ag_wide_add_low_to_high(rects), ag_wide_lows(a_page, b_page));
    ag_wide tails =
        ag_wide_replace_bytes_8_to_13(ag_wide_lows(a, b), ag_wide_highs(a_page, b_page));
    char *to = (char *)locations;
    ag_wide_store(to, ag_wide_lows(uvs, rects));
    ag_wide_store(to + sizeof(ag_wide), ag_wide_low_and_high(tails, uvs));
    ag_wide_store(to + 2 * sizeof(ag_wide), ag_wide_highs(rects, tails));
    return ag_long2_from_third_lanes(ag_wide_low_half(a), ag_wide_low_half(b), AG_STAMP_SHIFT);
}
#endif

#endif
