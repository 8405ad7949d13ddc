/* Drives a layout as the atlas does, and checks every answer against a map of each page's cells. */
#ifndef AG_TESTS_LAYOUT_HOST_H
#define AG_TESTS_LAYOUT_HOST_H

#include "layout/layout.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { HOST_PAGES = 64, HOST_SPRITES = 4096, HOST_RETIRED = 8 * HOST_SPRITES };

typedef struct host_page {
    uint8_t *cells; /* NULL while closed */
    uint32_t width, height, blocks;
    bool sealed;
} host_page;

typedef struct host_sprite {
    ag_layout_spot at, going; /* a block of 0 is none */
    bool pinned;
} host_sprite;

typedef struct host_retired {
    ag_layout_spot spot;
    uint32_t frame;
} host_retired;

typedef struct host_config {
    uint32_t side;
    uint32_t max_pages; /* 0 means HOST_PAGES */
    bool between_pages_only;
    uint32_t held_frames;     /* how much longer than one frame a retired block is kept */
    uint64_t fail_allocation; /* counted from 1; 0 means none */
} host_config;

typedef struct host {
    host_config config;
    ag_heap heap;
    ag_layout *layout;
    host_page pages[HOST_PAGES];
    host_sprite sprites[HOST_SPRITES];
    host_retired retired[HOST_RETIRED];
    uint32_t retired_count, open_pages, frame;
    uint64_t random, allocations, moves;
} host;

/* A call that runs out of memory is made again, and must then succeed. */
host *host_create(host_config config);
void host_destroy(host *self);

uint32_t host_random(host *self, uint32_t below);
uint32_t host_open_page(host *self, uint32_t width, uint32_t height);
void host_seal_page(host *self, uint32_t page);
/* Whether any page that is open and not sealed has such a rectangle free, by looking at cells. */
bool host_has_room(const host *self, uint32_t width, uint32_t height);
/* Opens a page if it must and may. */
bool host_add(host *self, uint32_t id, uint32_t width, uint32_t height, bool may_rotate);
void host_remove(host *self, uint32_t id);
void host_pin(host *self, uint32_t id, bool pinned);

/* Each returns the number of moves, which are then in flight. */
size_t host_plan_frame(host *self, uint64_t budget);
size_t host_plan_thorough(host *self);
size_t host_plan_transfer(host *self, uint32_t from, uint32_t to);
void host_end_move(host *self, uint32_t id, bool copied);
void host_commit(host *self);
/* Frees what has been retired for long enough, and closes the pages that leaves empty. */
void host_next_frame(host *self);

/* Plans, commits and starts the next frame. */
size_t host_tick(host *self, uint64_t budget);
/* Plans thoroughly until nothing moves; returns the rounds that took. */
uint32_t host_compact(host *self);

#endif
