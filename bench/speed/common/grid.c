#include "common/grid.h"

#include <stdlib.h>

enum {
    PAGE_SIDE = 2048,
    CELL_SIDE = 16,
    CELLS_ACROSS = PAGE_SIDE / CELL_SIDE,
    PAGE_CELLS = CELLS_ACROSS * CELLS_ACROSS,
    ADOPTED_AT_ONCE = 256,
};

static uint32_t cell_page(const sprite_grid *grid, uint32_t cell)
{
    return grid->pages[cell / PAGE_CELLS].id;
}

static ag_rect cell_rect(uint32_t cell)
{
    return (ag_rect){cell % CELLS_ACROSS * CELL_SIDE, cell % PAGE_CELLS / CELLS_ACROSS * CELL_SIDE,
                     CELL_SIDE, CELL_SIDE};
}

static ag_entry arrival(const sprite_grid *grid, uint32_t index, ag_entry_kind kind)
{
    uint32_t cell = grid->cells[index];
    return (ag_entry){.sprite = grid->sprites[index],
                      .kind = kind,
                      .to_page = cell_page(grid, cell),
                      .to = cell_rect(cell),
                      .tag = cell};
}

static void adopt_sprites(sprite_grid *grid)
{
    for (uint32_t first = 0; first < grid->count; first += ADOPTED_AT_ONCE) {
        ag_entry uploads[ADOPTED_AT_ONCE];
        uint32_t count = 0;
        for (uint32_t i = first; i < grid->count && count < ADOPTED_AT_ONCE; i++) {
            REQUIRE_OK(ag_gate_make_sprite(grid->gate, &grid->sprites[i]));
            grid->cells[i] = i;
            uploads[count] = arrival(grid, i, AG_ENTRY_UPLOAD);
            uploads[count++].user_data = i;
        }
        REQUIRE_OK(ag_gate_adopt(grid->gate, uploads, count));
        REQUIRE_OK(ag_gate_reclaim(grid->gate));
        grid_take_freed(grid);
    }
}

sprite_grid *grid_create(uint32_t sprites, const ag_allocator *allocator)
{
    sprite_grid *grid = allocate_touched(1, sizeof *grid);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = allocator};
    REQUIRE_OK(ag_gate_create(&desc, &grid->gate));
    grid->mapping = ag_gate_mapping(grid->gate);
    grid->count = sprites;
    grid->sprites = allocate_touched(sprites, sizeof *grid->sprites);
    grid->cells = allocate_touched(sprites, sizeof *grid->cells);
    grid->order = allocate_touched(sprites, sizeof *grid->order);

    uint32_t pages = (sprites + GRID_SPARE_CELLS + PAGE_CELLS - 1) / PAGE_CELLS;
    grid->pages = allocate_touched(pages, sizeof *grid->pages);
    for (uint32_t i = 0; i < pages; i++)
        REQUIRE_OK(ag_gate_open_page(grid->gate, PAGE_SIDE, PAGE_SIDE, &grid->pages[i]));
    adopt_sprites(grid);

    for (uint32_t i = 0; i < GRID_SPARE_CELLS; i++)
        grid->spare[grid->spare_count++] = sprites + i;
    for (uint32_t i = 0; i < sprites; i++) {
        uint32_t other = rng_below(&grid->random, i + 1);
        grid->order[i] = grid->order[other];
        grid->order[other] = i;
    }
    return grid;
}

void grid_destroy(sprite_grid *grid)
{
    REQUIRE_OK(ag_gate_destroy(grid->gate));
    free(grid->sprites);
    free(grid->cells);
    free(grid->order);
    free(grid->pages);
    free(grid);
}

static uint32_t take_spare_cell(sprite_grid *grid)
{
    REQUIRE_THAT(grid->spare_count > 0, "expected a free cell to move to");
    uint32_t *chosen = &grid->spare[rng_below(&grid->random, grid->spare_count)];
    uint32_t cell = *chosen;
    *chosen = grid->spare[--grid->spare_count];
    return cell;
}

void grid_plan(sprite_grid *grid, ag_entry *moves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index = grid->order[grid->next++ % grid->count];
        uint32_t from = grid->cells[index];
        grid->cells[index] = take_spare_cell(grid);
        moves[i] = arrival(grid, index, AG_ENTRY_MOVE);
        moves[i].from_page = cell_page(grid, from);
        moves[i].from = cell_rect(from);
    }
}

ag_ticket grid_begin(sprite_grid *grid, size_t count)
{
    ag_entry moves[GRID_MOST_MOVES];
    grid_plan(grid, moves, count);
    ag_ticket ticket;
    REQUIRE_OK(ag_gate_begin(grid->gate, moves, count, &ticket));
    return ticket;
}

void grid_finish(sprite_grid *grid, ag_ticket ticket)
{
    REQUIRE_OK(ag_gate_report_batch(grid->gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    REQUIRE_OK(ag_gate_try_commit(grid->gate, ticket));
    REQUIRE_OK(ag_gate_reclaim(grid->gate));
    grid_take_freed(grid);
}

void grid_take_freed(sprite_grid *grid)
{
    ag_freed freed[128];
    size_t count;
    do {
        count = ag_gate_take_freed(grid->gate, freed, COUNT_OF(freed));
        for (size_t i = 0; i < count; i++)
            grid->spare[grid->spare_count++] = freed[i].tag;
    } while (count == COUNT_OF(freed));
}

ag_sprite *grid_draw(sprite_grid *grid, size_t count)
{
    ag_sprite *drawn = allocate_touched(count, sizeof *drawn);
    for (size_t i = 0; i < count; i++)
        drawn[i] = grid->sprites[rng_below(&grid->random, grid->count)];
    return drawn;
}
