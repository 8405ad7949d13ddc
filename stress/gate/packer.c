#include "gate/engine.h"

enum { PAGE_SIDE = PAGE_COLUMNS * CELL_SIDE };

page_view packer_find_page(const engine *game, uint32_t index, uint32_t id)
{
    return game->pages[index].name.id == id ? game->pages[index].texels : (page_view){0};
}

void packer_open_pages(engine *game)
{
    for (uint32_t index = 0; index < GATE_PAGES; index++) {
        if (game->pages[index].name.id)
            continue;
        ag_page name;
        RETRY_FOR_MEMORY(ag_gate_open_page(game->gate, PAGE_SIDE, PAGE_SIDE, &name));
        REQUIRE_THAT(name.index == index, "gate: a page did not get the lowest free index");
        game->pages[index] =
            (engine_page){name, true, page_create(AG_FORMAT_RGBA8, 1, PAGE_SIDE, PAGE_SIDE)};
    }
}

void packer_close_a_page(engine *game)
{
    for (uint32_t index = 0; index < GATE_PAGES; index++)
        if (!game->pages[index].is_open)
            return;
    /* The first page is the busy one, and the one that is most often closed. */
    uint32_t index = one_in(2) ? 0 : random_below(GATE_PAGES);
    REQUIRE_OK(ag_gate_close_page(game->gate, game->pages[index].name.id));
    game->pages[index].is_open = false;
}

/* Takes the first cell that is free, so that space is reused as soon as can be. */
cell *packer_take(engine *game, picture image)
{
    for (uint32_t tag = 0; tag < COUNT_OF(game->cells); tag++) {
        uint32_t index = tag / PAGE_CELLS, place = tag % PAGE_CELLS;
        if (game->cells[tag].taken || !game->pages[index].is_open)
            continue;
        uint32_t x = place % PAGE_COLUMNS * CELL_SIDE + random_below(CELL_SIDE - image.width + 1);
        uint32_t y = place / PAGE_COLUMNS * CELL_SIDE + random_below(CELL_SIDE - image.height + 1);
        game->cells[tag] = (cell){.taken = true,
                                  .page = game->pages[index].name,
                                  .region = {x, y, image.width, image.height}};
        return &game->cells[tag];
    }
    return NULL;
}

static void take_back_region(engine *game, const ag_freed *freed)
{
    cell *space = &game->cells[freed->tag];
    REQUIRE_THAT(space->taken && space->page.id == freed->page.id,
                 "gate: a region was freed twice");
    REQUIRE_THAT(!space->wanted, "gate: a region was freed while it is visible or reserved");
    REQUIRE_THAT(!space->copies, "gate: a region was freed while a copy can touch it");
    page_spoil(&game->pages[freed->page.index].texels, freed->region);
    space->taken = false;
}

static void take_back_page(engine *game, ag_page name)
{
    for (uint32_t place = 0; place < PAGE_CELLS; place++)
        REQUIRE_THAT(!game->cells[name.index * PAGE_CELLS + place].taken,
                     "gate: a page was freed before its regions");
    page_destroy(&game->pages[name.index].texels);
    game->pages[name.index].name.id = 0;
    TALLY(&game->base, PAGES_CLOSED, 1);
}

void packer_collect(engine *game)
{
    ag_freed freed[16];
    for (size_t count; (count = ag_gate_take_freed(game->gate, freed, COUNT_OF(freed)));) {
        for (size_t at = 0; at < count; at++) {
            if (freed[at].region.width)
                take_back_region(game, &freed[at]);
            else
                take_back_page(game, freed[at].page);
        }
    }
    packer_open_pages(game);
}
