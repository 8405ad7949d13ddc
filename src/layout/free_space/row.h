/* Rows, in which a small block comes and goes without any change to the page's holes.
 * A page keeps those that have room in bins, by their height and their longest gap. */
#ifndef AG_LAYOUT_ROW_H
#define AG_LAYOUT_ROW_H

#include "layout/free_space/slab.h"

enum { AG_TALLEST_ROW = 127, AG_WIDEST_IN_ROW = 255, AG_GAP_BINS = 28 };
/* The gaps beside a row's blocks, and those beneath them. */
enum { AG_MOST_GAPS = 2 * AG_SLAB_BLOCKS + 1 };

typedef struct ag_height_bins {
    ag_slab *first[AG_GAP_BINS];
} ag_height_bins;

typedef struct ag_row_bins {
    uint32_t filled[AG_TALLEST_ROW + 1]; /* for each height, a bit for each bin that has a row */
    ag_height_bins *heights[AG_TALLEST_ROW + 1];
} ag_row_bins;

/* Four bins for each power of two. */
static inline uint32_t ag_gap_bin(int width)
{
    uint32_t capped = (uint32_t)AG_MIN(width, AG_WIDEST_IN_ROW);
    uint32_t shift = ag_highest_bit(capped | 4) - 2;
    return 4 * shift + (capped >> shift);
}

/* Makes the bins for rows of this height. `*bins` starts as NULL. */
bool ag_row_bins_reserve(ag_row_bins **bins, ag_heap *heap, int height);
void ag_row_bins_release(ag_row_bins *bins, ag_heap *heap);

/* Puts a row in the bin of its longest gap, or in none if it can take no block. */
void ag_row_file(ag_row_bins *bins, ag_slab *row);
void ag_row_unfile(ag_row_bins *bins, ag_slab *row);

/* A place in a row's shortest gap that is long enough. */
typedef struct ag_row_fit {
    ag_inset place;
    uint8_t blocks_before;
    uint16_t longest_gap; /* that would be left */
} ag_row_fit;

/* The row has such a gap. */
ag_row_fit ag_row_find_place(const ag_slab *row, ag_size size);
/* These keep the sequence and the longest gap. The caller then counts the block, or ceases to. */
void ag_row_insert(ag_slab *row, uint32_t slot, ag_row_fit fit);
void ag_row_remove(ag_slab *row, uint32_t slot);

uint16_t ag_row_longest_gap(const ag_slab *row);
/* Lists all of a row that is not a block. */
size_t ag_row_list_gaps(const ag_slab *row, ag_inset gaps[AG_MOST_GAPS]);

#endif
