#include "layout/free_space/row.h"

#include "base/assert.h"

enum { SLOT_BITS = 4 };

bool ag_row_bins_reserve(ag_row_bins **bins, ag_heap *heap, int height)
{
    if (!*bins)
        *bins = ag_alloc_zeroed(heap, sizeof **bins);
    if (*bins && !(*bins)->heights[height])
        (*bins)->heights[height] = ag_alloc_zeroed(heap, sizeof(ag_height_bins));
    return *bins && (*bins)->heights[height];
}

void ag_row_bins_release(ag_row_bins *bins, ag_heap *heap)
{
    for (int height = 0; bins && height <= AG_TALLEST_ROW; height++)
        ag_free(heap, bins->heights[height], sizeof(ag_height_bins));
    ag_free(heap, bins, sizeof *bins);
}

void ag_row_unfile(ag_row_bins *bins, ag_slab *row)
{
    if (!row->next)
        return;
    int height = ag_inset_height(row->has.row);
    ag_slab **first = &bins->heights[height]->first[row->bin];
    ag_ring_remove(first, row);
    bins->filled[height] ^= (uint32_t)(*first == NULL) << row->bin;
}

void ag_row_file(ag_row_bins *bins, ag_slab *row)
{
    bool has_room = row->longest_gap && row->has.count < AG_SLAB_BLOCKS;
    uint32_t bin = ag_gap_bin(row->longest_gap);
    if (row->next && has_room && bin == row->bin)
        return;
    ag_row_unfile(bins, row);
    if (!has_room)
        return;
    int height = ag_inset_height(row->has.row);
    row->bin = (uint8_t)bin;
    ag_ring_push(&bins->heights[height]->first[bin], row);
    bins->filled[height] |= 1U << bin;
}

/* The block that has so many others to its left. */
static ag_inset nth_place(const ag_slab *row, uint32_t nth)
{
    return row->has.places[(row->has.sequence >> SLOT_BITS * nth) % AG_SLAB_BLOCKS];
}

/* Gap `nth` is the one to the left of that block. */
static int gap_start(const ag_slab *row, uint32_t nth)
{
    return nth ? ag_inset_edge(nth_place(row, nth - 1), AG_RIGHT)
               : ag_inset_edge(row->has.row, AG_LEFT);
}

static int gap_end(const ag_slab *row, uint32_t nth)
{
    return nth < row->has.count ? ag_inset_edge(nth_place(row, nth), AG_LEFT)
                                : ag_inset_edge(row->has.row, AG_RIGHT);
}

static ag_row_fit fit_at(const ag_slab *row, uint32_t nth, ag_size size, int longest_left)
{
    int top = ag_inset_edge(row->has.row, AG_TOP);
    return (ag_row_fit){ag_inset_at(gap_start(row, nth), top, size.width, size.height),
                        (uint8_t)nth, (uint16_t)longest_left};
}

ag_row_fit ag_row_find_place(const ag_slab *row, ag_size size)
{
    /* So it is in a row that has only ever been added to. */
    int last_gap = gap_end(row, row->has.count) - gap_start(row, row->has.count);
    if (last_gap + row->has.filled == ag_inset_width(row->has.row))
        return fit_at(row, row->has.count, size, last_gap - size.width);
    /* A gap is ranked by what it would have left, above its number. Too short a one wraps round. */
    uint32_t best = UINT32_MAX, count = row->has.count;
    int start = ag_inset_edge(row->has.row, AG_LEFT), longest = 0, second = 0;
    uint64_t sequence = row->has.sequence;
    for (uint32_t nth = 0;; nth++, sequence >>= SLOT_BITS) {
        ag_inset next = row->has.places[sequence % AG_SLAB_BLOCKS];
        int end =
            nth < count ? ag_inset_edge(next, AG_LEFT) : ag_inset_edge(row->has.row, AG_RIGHT);
        int gap = end - start;
        best = AG_MIN(best, (uint32_t)(gap - size.width) << 8 | nth);
        second = AG_MAX(second, AG_MIN(gap, longest));
        longest = AG_MAX(longest, gap);
        if (nth == count)
            break;
        start = ag_inset_edge(next, AG_RIGHT);
    }
    AG_ASSERT(longest >= size.width && longest == row->longest_gap);
    int rest = (int)(best >> 8);
    return fit_at(row, (uint8_t)best, size,
                  rest + size.width == longest ? AG_MAX(second, rest) : longest);
}

static uint64_t first_slots(uint32_t count)
{
    return (UINT64_C(1) << SLOT_BITS * count) - 1;
}

void ag_row_insert(ag_slab *row, uint32_t slot, ag_row_fit fit)
{
    uint64_t before = first_slots(fit.blocks_before), sequence = row->has.sequence;
    row->has.sequence = (sequence & before) | (uint64_t)slot << SLOT_BITS * fit.blocks_before |
                        (sequence & ~before) << SLOT_BITS;
    row->longest_gap = fit.longest_gap;
    row->has.filled += (uint16_t)ag_inset_width(fit.place);
}

void ag_row_remove(ag_slab *row, uint32_t slot)
{
    const uint64_t ones = UINT64_MAX / 0xf;
    uint64_t sequence = row->has.sequence, differences = sequence ^ slot * ones;
    uint32_t nth = ag_lowest_bit((differences - ones) & ~differences & 8 * ones) / SLOT_BITS;
    int gap = gap_end(row, nth + 1) - gap_start(row, nth);
    uint64_t before = first_slots(nth);
    row->has.sequence = (sequence & before) | (sequence >> SLOT_BITS & ~before);
    row->longest_gap = (uint16_t)AG_MAX(row->longest_gap, gap);
    row->has.filled -= (uint16_t)ag_inset_width(row->has.places[slot]);
}

uint16_t ag_row_longest_gap(const ag_slab *row)
{
    int longest = 0;
    for (uint32_t nth = 0; nth <= row->has.count; nth++)
        longest = AG_MAX(longest, gap_end(row, nth) - gap_start(row, nth));
    return (uint16_t)longest;
}

size_t ag_row_list_gaps(const ag_slab *row, ag_inset gaps[AG_MOST_GAPS])
{
    size_t count = 0;
    int top = ag_inset_edge(row->has.row, AG_TOP), height = ag_inset_height(row->has.row);
    for (uint32_t nth = 0; nth <= row->has.count; nth++) {
        int start = gap_start(row, nth), end = gap_end(row, nth);
        if (start < end)
            gaps[count++] = ag_inset_at(start, top, end - start, height);
        ag_size block = nth < row->has.count ? ag_inset_size(nth_place(row, nth)) : (ag_size){0};
        if (block.width && block.height < height)
            gaps[count++] =
                ag_inset_at(end, top + block.height, block.width, height - block.height);
    }
    return count;
}
