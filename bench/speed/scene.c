#include "scene.h"

#include <stdlib.h>

enum {
    PAGE_SIDE = 2048,
    CELL_SIDE = 16,
    CELLS_ACROSS = PAGE_SIDE / CELL_SIDE,
    PAGE_CELLS = CELLS_ACROSS * CELLS_ACROSS,
    ADOPTED_AT_ONCE = 256,
};

static uint32_t cell_page(const scene *world, uint32_t cell)
{
    return world->pages[cell / PAGE_CELLS].id;
}

static ag_rect cell_rect(uint32_t cell)
{
    return (ag_rect){cell % CELLS_ACROSS * CELL_SIDE, cell % PAGE_CELLS / CELLS_ACROSS * CELL_SIDE,
                     CELL_SIDE, CELL_SIDE};
}

static ag_entry arrival(const scene *world, uint32_t index, ag_entry_kind kind)
{
    uint32_t cell = world->cells[index];
    return (ag_entry){.sprite = world->sprites[index],
                      .kind = kind,
                      .to_page = cell_page(world, cell),
                      .to = cell_rect(cell),
                      .tag = cell};
}

static void adopt_sprites(scene *world)
{
    for (uint32_t first = 0; first < world->count; first += ADOPTED_AT_ONCE) {
        ag_entry uploads[ADOPTED_AT_ONCE];
        uint32_t count = 0;
        for (uint32_t i = first; i < world->count && count < ADOPTED_AT_ONCE; i++) {
            MUST(ag_gate_make_sprite(world->gate, &world->sprites[i]));
            world->cells[i] = i;
            uploads[count] = arrival(world, i, AG_ENTRY_UPLOAD);
            uploads[count++].user_data = i;
        }
        MUST(ag_gate_adopt(world->gate, uploads, count));
        MUST(ag_gate_reclaim(world->gate));
        scene_take_freed(world);
    }
}

scene *scene_create(uint32_t sprites, const ag_allocator *allocator)
{
    scene *world = must_allocate(1, sizeof *world);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = allocator};
    MUST(ag_gate_create(&desc, &world->gate));
    world->mapping = ag_gate_mapping(world->gate);
    world->count = sprites;
    world->sprites = must_allocate(sprites, sizeof *world->sprites);
    world->cells = must_allocate(sprites, sizeof *world->cells);
    world->order = must_allocate(sprites, sizeof *world->order);

    uint32_t pages = (sprites + SCENE_SPARE_CELLS + PAGE_CELLS - 1) / PAGE_CELLS;
    world->pages = must_allocate(pages, sizeof *world->pages);
    for (uint32_t i = 0; i < pages; i++)
        MUST(ag_gate_open_page(world->gate, PAGE_SIDE, PAGE_SIDE, &world->pages[i]));
    adopt_sprites(world);

    for (uint32_t i = 0; i < SCENE_SPARE_CELLS; i++)
        world->spare[world->spare_count++] = sprites + i;
    for (uint32_t i = 0; i < sprites; i++) {
        uint32_t other = random_below(&world->random, i + 1);
        world->order[i] = world->order[other];
        world->order[other] = i;
    }
    return world;
}

void scene_destroy(scene *world)
{
    MUST(ag_gate_destroy(world->gate));
    free(world->sprites);
    free(world->cells);
    free(world->order);
    free(world->pages);
    free(world);
}

static uint32_t take_spare_cell(scene *world)
{
    require(world->spare_count > 0, "a free cell to move to");
    uint32_t *chosen = &world->spare[random_below(&world->random, world->spare_count)];
    uint32_t cell = *chosen;
    *chosen = world->spare[--world->spare_count];
    return cell;
}

void scene_plan(scene *world, ag_entry *moves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index = world->order[world->next++ % world->count];
        uint32_t from = world->cells[index];
        world->cells[index] = take_spare_cell(world);
        moves[i] = arrival(world, index, AG_ENTRY_MOVE);
        moves[i].from_page = cell_page(world, from);
        moves[i].from = cell_rect(from);
    }
}

ag_ticket scene_begin(scene *world, size_t count)
{
    ag_entry moves[SCENE_MOST_MOVES];
    scene_plan(world, moves, count);
    ag_ticket ticket;
    MUST(ag_gate_begin(world->gate, moves, count, &ticket));
    return ticket;
}

void scene_finish(scene *world, ag_ticket ticket)
{
    MUST(ag_gate_report_batch(world->gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    MUST(ag_gate_try_commit(world->gate, ticket));
    MUST(ag_gate_reclaim(world->gate));
    scene_take_freed(world);
}

void scene_take_freed(scene *world)
{
    ag_freed freed[128];
    size_t count;
    do {
        count = ag_gate_take_freed(world->gate, freed, COUNT_OF(freed));
        for (size_t i = 0; i < count; i++)
            world->spare[world->spare_count++] = freed[i].tag;
    } while (count == COUNT_OF(freed));
}

ag_sprite *scene_draw(scene *world, size_t count)
{
    ag_sprite *drawn = must_allocate(count, sizeof *drawn);
    for (size_t i = 0; i < count; i++)
        drawn[i] = world->sprites[random_below(&world->random, world->count)];
    return drawn;
}
