/* Drives a layout as the atlas does, and checks every answer against a map of each page's cells. */
#ifndef AG_TESTS_LAYOUT_DRIVER_H
#define AG_TESTS_LAYOUT_DRIVER_H

#include "layout/planner.h"
#include "support/counting_allocator.h"
#include "support/rng.h"
#include "support/testing.h"

enum { DRIVER_MOST_MOVES = 256 };

typedef struct driver_page {
    uint8_t *cells; /* NULL while closed */
    uint32_t width, height, blocks;
    bool sealed;
} driver_page;

typedef struct driver_sprite {
    ag_layout_spot at, going; /* a block of 0 is none */
    bool pinned;
} driver_sprite;

typedef struct driver_retired {
    ag_layout_spot spot;
    uint32_t frame;
} driver_retired;

typedef struct driver_config {
    uint32_t side;
    uint32_t least_side; /* not 0 for one page that is cut whenever a plan says so */
    uint32_t max_pages;  /* 0 means AG_MAX_PAGES */
    uint32_t sprites;    /* 0 means 4096 */
    bool between_pages_only;
    bool own_copy;
    bool never_validates;     /* for a layout so large that this would take too long */
    uint32_t held_frames;     /* how much longer than one frame a retired block is kept */
    uint64_t fail_allocation; /* counted from 1; 0 means none */
} driver_config;

typedef struct driver {
    driver_config config;
    counting_allocator allocator;
    ag_heap heap;
    ag_layout *layout;
    ag_planner *planner;
    driver_page pages[AG_MAX_PAGES];
    driver_sprite *sprites;
    driver_retired *retired; /* a ring, oldest first */
    uint32_t *moving;        /* the sprites that may have a move in flight */
    uint32_t first_retired, retired_count, moving_count;
    uint32_t open_pages, frame, shrinks;
    ag_plan_next next; /* of the last plan */
    uint64_t moves;
    rng random;
} driver;

/* A call that runs out of memory is made again, and must then succeed. */
driver *driver_create(driver_config config);
void driver_destroy(driver *self);

static inline uint32_t driver_random(driver *self, uint32_t below)
{
    return rng_below(&self->random, below);
}

uint32_t driver_open_page(driver *self, uint32_t width, uint32_t height);
void driver_seal_page(driver *self, uint32_t page);
/* Returns false, as the layout must, if a block would lie outside. */
bool driver_resize(driver *self, uint32_t page, uint32_t width, uint32_t height);
/* Whether any page that is open and not sealed has such a rectangle free, by looking at cells. */
bool driver_has_room(const driver *self, uint32_t width, uint32_t height);
/* Opens a page if it must and may. */
bool driver_add(driver *self, uint32_t id, uint32_t width, uint32_t height, bool may_rotate);
void driver_remove(driver *self, uint32_t id);
void driver_pin(driver *self, uint32_t id, bool pinned);
void driver_take_cells(driver *self, ag_layout_spot spot);
void driver_retire(driver *self, ag_layout_spot *spot);
/* Frees what has been retired in an earlier frame for long enough, and closes the pages that leaves
 * empty. */
void driver_free_retired(driver *self);
/* Starts a frame, does that, and validates the layout. */
void driver_next_frame(driver *self);

/* Each returns the number of moves, which are then in flight. */
size_t driver_collect(driver *self, ag_plan_order order);
size_t driver_plan(driver *self, ag_plan_order order);
size_t driver_plan_frame(driver *self, uint64_t budget);
void driver_end_move(driver *self, uint32_t id, bool copied);
void driver_commit(driver *self);

/* Plans, commits and starts the next frame. */
size_t driver_frame(driver *self, uint64_t budget);
/* Plans thoroughly, a slice in each frame, to the end. Returns the number of moves. */
uint64_t driver_compact(driver *self);

#endif
