#include "gate/engine.h"

enum { PAGE_SIDE = PAGE_COLUMNS * CELL_SIDE };

void packer_open_pages(engine *host)
{
    for (uint32_t index = 0; index < GATE_PAGES; index++) {
        if (host->pages.pages[index].name.id)
            continue;
        ag_page name;
        INSIST(ag_gate_open_page(host->gate, PAGE_SIDE, PAGE_SIDE, &name));
        REQUIRE(name.index == index, "gate: a page did not get the lowest free index");
        pages_create(&host->pages, name, 1);
        host->page_is_open[index] = true;
    }
}

void packer_close_a_page(engine *host)
{
    for (uint32_t index = 0; index < GATE_PAGES; index++)
        if (!host->page_is_open[index])
            return;
    /* The first page is the busy one, and the one that is most often closed. */
    uint32_t index = one_in(2) ? 0 : random_below(GATE_PAGES);
    SUCCEED(ag_gate_close_page(host->gate, host->pages.pages[index].name.id));
    host->page_is_open[index] = false;
}

/* Takes the first cell that is free, so that space is reused as soon as can be. */
cell *packer_take(engine *host, picture image)
{
    for (uint32_t tag = 0; tag < COUNT_OF(host->cells); tag++) {
        uint32_t index = tag / PAGE_CELLS, place = tag % PAGE_CELLS;
        if (host->cells[tag].taken || !host->page_is_open[index])
            continue;
        uint32_t x = place % PAGE_COLUMNS * CELL_SIDE + random_below(CELL_SIDE - image.width + 1);
        uint32_t y = place / PAGE_COLUMNS * CELL_SIDE + random_below(CELL_SIDE - image.height + 1);
        host->cells[tag] = (cell){.taken = true,
                                  .page = host->pages.pages[index].name,
                                  .region = {x, y, image.width, image.height}};
        return &host->cells[tag];
    }
    return NULL;
}

static void take_back_region(engine *host, const ag_freed *freed)
{
    cell *space = &host->cells[freed->tag];
    REQUIRE(space->taken && space->page.id == freed->page.id, "gate: a region was freed twice");
    REQUIRE(!space->wanted, "gate: a region was freed while it is visible or reserved");
    REQUIRE(!space->copies, "gate: a region was freed while a copy can touch it");
    page_spoil(&host->pages.pages[freed->page.index], freed->region);
    space->taken = false;
}

static void take_back_page(engine *host, ag_page name)
{
    for (uint32_t place = 0; place < PAGE_CELLS; place++)
        REQUIRE(!host->cells[name.index * PAGE_CELLS + place].taken,
                "gate: a page was freed before its regions");
    pages_destroy(&host->pages, name);
    TALLY(&host->base, PAGES_CLOSED, 1);
}

void packer_collect(engine *host)
{
    ag_freed freed[16];
    for (size_t count; (count = ag_gate_take_freed(host->gate, freed, COUNT_OF(freed)));) {
        for (size_t at = 0; at < count; at++) {
            if (freed[at].region.width)
                take_back_region(host, &freed[at]);
            else
                take_back_page(host, freed[at].page);
        }
    }
    packer_open_pages(host);
}
