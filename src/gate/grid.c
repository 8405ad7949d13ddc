/* A page is cut into cells of 64 by 64 texels, and each box into the pieces that lie in them.
 *
 * A piece is one word: the gaps between it and the cell's left, top, right and bottom edges, a byte
 * each. Two pieces overlap if each gap of one ends before the other's far edge, which one
 * subtraction tests. A cell keeps its pieces in a chain of blocks of one cache line, and a whole
 * block is tested without a branch, which compilers turn into a few vector instructions. */
#include "gate/grid.h"

#include <string.h>

enum { CELL_SIDE = 64, LAST_TEXEL = CELL_SIDE - 1 };
enum { WORDS = AG_GRID_BLOCK_BYTES / sizeof(uint32_t), PIECES = WORDS - 1, LINK = PIECES };

#define EACH_BYTE(value) (UINT32_C(0x01010101) * (value))
/* Set in a link, and alone in an unused word. As a gap it is too wide to overlap anything. */
#define NO_PIECE UINT32_C(0x40000000)

/* A cell is the id of its first block, above the number of pieces in that; the others are full. */
enum { COUNT_BITS = 4, COUNT_MASK = (1 << COUNT_BITS) - 1 };
enum { EMPTY_CELL = 0, COVERED_CELL = 1 }; /* these have no block */
enum { WHOLE_CELL = 0 };                   /* the piece without gaps */

_Static_assert(PIECES >> COUNT_BITS == 0 && AG_SLAB_ID_BITS + COUNT_BITS <= 32,
               "a cell is one word");

static size_t cell_bytes(const ag_grid *grid)
{
    return (size_t)grid->columns * grid->rows * sizeof *grid->cells;
}

bool ag_grid_init(ag_grid *grid, ag_heap *heap, uint32_t width, uint32_t height)
{
    grid->columns = ag_divide_up(width, CELL_SIDE);
    grid->rows = ag_divide_up(height, CELL_SIDE);
    grid->cells = ag_alloc_zeroed(heap, cell_bytes(grid));
    return grid->cells != NULL;
}

void ag_grid_release(ag_grid *grid, ag_heap *heap)
{
    ag_free(heap, grid->cells, cell_bytes(grid));
    *grid = (ag_grid){0};
}

void ag_grid_hand_over(ag_grid *to, const ag_grid *from)
{
    for (size_t row = 0; row < AG_MIN(to->rows, from->rows); row++)
        memcpy(&to->cells[row * to->columns], &from->cells[row * from->columns],
               AG_MIN(to->columns, from->columns) * sizeof *to->cells);
}

/* ---- One cell ---- */

static uint32_t *block_at(const ag_slab *blocks, uint32_t id)
{
    return ag_slab_at(blocks, id, AG_GRID_BLOCK_BYTES);
}

static uint32_t next_block(const uint32_t *block)
{
    return block[LINK] - NO_PIECE;
}

static inline bool cell_overlaps(const ag_slab *blocks, uint32_t cell, uint32_t piece)
{
    /* From each edge of the cell to the piece's last texel, with a bit to borrow from. */
    uint32_t reach = EACH_BYTE(0x80 + LAST_TEXEL) - (piece << 16 | piece >> 16), hits = 0;
    for (uint32_t id = cell >> COUNT_BITS; id;) {
        const uint32_t *block = block_at(blocks, id);
        for (size_t at = 0; at < WORDS; at++)
            hits += ((reach - block[at]) & EACH_BYTE(0x80)) == EACH_BYTE(0x80);
        id = next_block(block);
    }
    return hits || cell == COVERED_CELL;
}

static inline ag_status cell_insert(ag_slab *blocks, uint32_t *cell, uint32_t piece)
{
    if (cell_overlaps(blocks, *cell, piece))
        return AG_OVERLAP;
    if (piece == WHOLE_CELL) {
        *cell = COVERED_CELL;
        return AG_OK;
    }
    if (*cell == EMPTY_CELL || (*cell & COUNT_MASK) == PIECES) {
        uint32_t id = ag_slab_take(blocks);
        if (!id)
            return AG_OUT_OF_MEMORY;
        uint32_t *block = block_at(blocks, id);
        for (size_t at = 0; at < WORDS; at++)
            block[at] = NO_PIECE;
        block[LINK] += *cell >> COUNT_BITS;
        *cell = id << COUNT_BITS;
    }
    block_at(blocks, *cell >> COUNT_BITS)[*cell & COUNT_MASK] = piece;
    ++*cell;
    return AG_OK;
}

/* The cell's latest piece takes the place of the one that goes. */
static inline void cell_remove(ag_slab *blocks, uint32_t *cell, uint32_t piece)
{
    if (piece == WHOLE_CELL) {
        AG_ASSERT(*cell == COVERED_CELL);
        *cell = EMPTY_CELL;
        return;
    }
    uint32_t first_id = *cell >> COUNT_BITS, *first = block_at(blocks, first_id);
    uint32_t left = --*cell & COUNT_MASK, latest = first[left];
    for (uint32_t id = first_id; id;) {
        uint32_t *block = block_at(blocks, id);
        id = next_block(block);
        for (size_t at = 0; at < WORDS; at++)
            block[at] = block[at] == piece ? latest : block[at];
    }
    first[left] = NO_PIECE;
    if (!left) {
        *cell = next_block(first) ? next_block(first) << COUNT_BITS | PIECES : EMPTY_CELL;
        ag_slab_give(blocks, first_id);
    }
}

/* ---- The cells of a box ---- */

typedef struct walk {
    uint32_t *cell, piece;
    uint32_t columns_left, rows_left; /* after this cell */
    uint32_t columns, stride;
    uint32_t left, right, top, bottom; /* the gaps in the outer cells, each in its byte */
} walk;

static inline void find_piece(walk *at, uint32_t left)
{
    at->piece =
        left | at->top | (at->columns_left ? 0 : at->right) | (at->rows_left ? 0 : at->bottom);
}

static inline walk first_cell(const ag_grid *grid, ag_box box)
{
    uint32_t last_x = box.x + box.width - 1u, last_y = box.y + box.height - 1u;
    uint32_t column = box.x / CELL_SIDE, row = box.y / CELL_SIDE;
    AG_ASSERT(last_x / CELL_SIDE < grid->columns && last_y / CELL_SIDE < grid->rows);
    walk at = {.cell = &grid->cells[row * grid->columns + column],
               .columns_left = last_x / CELL_SIDE - column,
               .rows_left = last_y / CELL_SIDE - row,
               .left = box.x % CELL_SIDE,
               .top = (uint32_t)box.y % CELL_SIDE << 8,
               .right = (LAST_TEXEL - last_x % CELL_SIDE) << 16,
               .bottom = (LAST_TEXEL - last_y % CELL_SIDE) << 24};
    at.columns = at.columns_left;
    at.stride = grid->columns - at.columns;
    find_piece(&at, at.left);
    return at;
}

static inline bool next_cell(walk *at)
{
    if (!(at->columns_left | at->rows_left))
        return false;
    bool new_row = !at->columns_left;
    at->cell += new_row ? at->stride : 1;
    at->columns_left = new_row ? at->columns : at->columns_left - 1;
    at->rows_left -= new_row;
    at->top = new_row ? 0 : at->top;
    find_piece(at, new_row ? at->left : 0);
    return true;
}

bool ag_grid_overlaps(const ag_grid *grid, const ag_slab *blocks, ag_box box)
{
    walk at = first_cell(grid, box);
    while (!cell_overlaps(blocks, *at.cell, at.piece))
        if (!next_cell(&at))
            return false;
    return true;
}

static AG_NOINLINE void undo_insert(ag_grid *grid, ag_slab *blocks, ag_box box, const uint32_t *end)
{
    for (walk at = first_cell(grid, box); at.cell != end; next_cell(&at))
        cell_remove(blocks, at.cell, at.piece);
}

ag_status ag_grid_insert(ag_grid *grid, ag_slab *blocks, ag_box box)
{
    walk at = first_cell(grid, box);
    do {
        ag_status status = cell_insert(blocks, at.cell, at.piece);
        if (status != AG_OK) {
            undo_insert(grid, blocks, box, at.cell);
            return status;
        }
    } while (next_cell(&at));
    return AG_OK;
}

void ag_grid_remove(ag_grid *grid, ag_slab *blocks, ag_box box)
{
    AG_ASSERT(ag_grid_has(grid, blocks, box));
    walk at = first_cell(grid, box);
    do
        cell_remove(blocks, at.cell, at.piece);
    while (next_cell(&at));
}

void ag_grid_prefetch(const ag_grid *grid, const ag_slab *blocks, ag_box box, uint32_t depth)
{
    const uint32_t *cell = &grid->cells[box.y / CELL_SIDE * grid->columns + box.x / CELL_SIDE];
    uint32_t id = depth ? *cell >> COUNT_BITS : 0;
    for (; id && depth > 1; depth--)
        id = next_block(block_at(blocks, id));
    AG_PREFETCH(id ? block_at(blocks, id) : cell);
}

/* ---- Checks ---- */

static bool cell_has(const ag_slab *blocks, uint32_t cell, uint32_t piece)
{
    for (uint32_t id = cell >> COUNT_BITS; id; id = next_block(block_at(blocks, id)))
        for (size_t at = 0; at < PIECES; at++)
            if (block_at(blocks, id)[at] == piece)
                return true;
    return cell == COVERED_CELL && piece == WHOLE_CELL;
}

bool ag_grid_has(const ag_grid *grid, const ag_slab *blocks, ag_box box)
{
    walk at = first_cell(grid, box);
    while (cell_has(blocks, *at.cell, at.piece))
        if (!next_cell(&at))
            return true;
    return false;
}

/* `texels` has a bit for each that earlier pieces of the cell cover. */
static const char *validate_piece(uint32_t piece, uint64_t texels[CELL_SIDE], uint64_t *area)
{
    uint32_t left = piece & 0xff, top = piece >> 8 & 0xff;
    uint32_t right = piece >> 16 & 0xff, bottom = piece >> 24;
    AG_VERIFY(piece != WHOLE_CELL && left + right < CELL_SIDE && top + bottom < CELL_SIDE);
    uint64_t line = UINT64_MAX << left & UINT64_MAX >> right;
    for (uint32_t y = top; y < CELL_SIDE - bottom; y++) {
        AG_VERIFY(!(texels[y] & line));
        texels[y] |= line;
    }
    *area += (uint64_t)(CELL_SIDE - left - right) * (CELL_SIDE - top - bottom);
    return NULL;
}

static const char *validate_chain(const ag_slab *blocks, uint32_t cell, uint64_t *area,
                                  size_t *block_count)
{
    uint64_t texels[CELL_SIDE] = {0};
    uint32_t count = cell & COUNT_MASK;
    AG_VERIFY(count && cell >> COUNT_BITS);
    for (uint32_t id = cell >> COUNT_BITS; id; count = PIECES, ++*block_count) {
        AG_VERIFY(ag_slab_is_taken(blocks, id));
        const uint32_t *block = block_at(blocks, id);
        for (uint32_t at = 0; at < count; at++)
            AG_VERIFY_PART(validate_piece(block[at], texels, area));
        for (uint32_t at = count; at < PIECES; at++)
            AG_VERIFY(block[at] == NO_PIECE);
        id = next_block(block);
    }
    return NULL;
}

const char *ag_grid_validate(const ag_grid *grid, const ag_slab *blocks, uint64_t *area,
                             size_t *block_count)
{
    for (size_t at = 0; at < (size_t)grid->columns * grid->rows; at++) {
        if (grid->cells[at] == COVERED_CELL)
            *area += (uint64_t)CELL_SIDE * CELL_SIDE;
        else if (grid->cells[at] != EMPTY_CELL)
            AG_VERIFY_PART(validate_chain(blocks, grid->cells[at], area, block_count));
    }
    return NULL;
}
