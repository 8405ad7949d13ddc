/* Where a small rectangle goes: into a gap of a row of about its height, or else into a new row. */
#ifndef AG_LAYOUT_ROWS_H
#define AG_LAYOUT_ROWS_H

#include "layout/place/search.h"

/* Whether new rows are made for this size. That is so while most adds are tiny beside a page, and
 * none has been refused lately. */
bool ag_belongs_in_row(const ag_layout *layout, ag_size size);

/* The height of the tallest row that a block may go in. */
static inline int ag_tallest_row_for(ag_size size)
{
    return AG_MIN(size.height + size.height / 12, AG_TALLEST_ROW);
}

static inline bool ag_may_have_gap(const ag_layout_page *page, ag_size size)
{
    uint32_t filled = 0;
    for (int height = size.height; page->bins && height <= ag_tallest_row_for(size); height++)
        filled |= page->bins->filled[height];
    return filled >> ag_gap_bin(size.width);
}

/* The page may have one. */
bool ag_choose_gap(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit);
bool ag_choose_new_row(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                       ag_fit *fit);

/* For a search that has failed: dissolves up to `most` rows in its reach that have more than one
 * part in `parts` free. Returns how many. */
uint32_t ag_dissolve_rows(ag_layout *layout, const ag_search *search, uint32_t most,
                          uint32_t parts);

/* The area of a row's blocks among `slots`. */
static inline uint32_t ag_slots_area(const ag_slab *slab, uint64_t slots)
{
    uint32_t area = 0;
    AG_EACH_BIT(slot, slots)
        area += ag_inset_area(slab->has.places[slot]);
    return area;
}

#endif
