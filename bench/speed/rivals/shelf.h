/* A shelf allocator, as an engine would write one: pages are cut into rows, and rows into sprites.
 * Freed room is merged with its neighbours, an empty row or page is given up, and nothing moves. */
#ifndef BENCH_RIVALS_SHELF_H
#define BENCH_RIVALS_SHELF_H

#include <stdbool.h>
#include <stdint.h>

typedef struct shelf_atlas shelf_atlas;

typedef struct shelf_place {
    struct shelf_row *row;
    uint16_t x, y, width, height;
} shelf_place;

shelf_atlas *shelf_create(uint32_t page_width, uint32_t page_height, uint32_t max_pages);
void shelf_destroy(shelf_atlas *atlas);

/* On the oldest page that has room. False if none has, and no more may be opened. */
bool shelf_allocate(shelf_atlas *atlas, uint32_t width, uint32_t height, shelf_place *place);
void shelf_free(shelf_atlas *atlas, shelf_place place);
uint32_t shelf_page_count(const shelf_atlas *atlas);

#endif
