/* The engine keeps track of what the gate should have done, so it knows the answer to each call
 * and the exact content of each snapshot. Unless marked, everything is its owner thread's. */
#ifndef STRESS_GATE_ENGINE_H
#define STRESS_GATE_ENGINE_H

#include "atlasgate/gate.h"
#include "common/queue.h"
#include "common/subject.h"

enum {
    GATE_SPRITES = 48,
    GATE_PAGES = 4,
    CELL_SIDE = 8,
    PAGE_COLUMNS = 16,
    PAGE_CELLS = PAGE_COLUMNS * PAGE_COLUMNS,
    MOST_TICKETS = 24,
    MOST_ENTRIES = 6,
    DIGESTS_KEPT = 4096,
};

/* The packer gives each region a cell of a grid. Its number is the region's tag. */
typedef struct cell {
    bool taken;
    bool wanted;     /* by the newest snapshot, or by a pending ticket */
    uint32_t copies; /* that read or write it, and have not been reported */
    ag_page page;
    ag_rect region;
} cell;

typedef struct engine_sprite {
    ag_sprite handle;
    picture image;
    cell *home;                /* NULL while it is not visible */
    struct plan_entry *change; /* of the pending ticket that names it */
} engine_sprite;

/* An entry of a ticket. From being issued until it is reported, it is a copy worker's to read. */
typedef struct plan_entry {
    queue_link link;
    struct ticket *ticket;
    engine_sprite *sprite;
    ag_entry entry;
    picture image;
    cell *from, *to;
    ag_report outcome; /* the worker's */
    bool unreported;
} plan_entry;

/* Its place is free once it has ended and all its copies were reported. */
typedef struct ticket {
    ag_ticket id;
    bool pending;
    uint32_t count, unreported;
    plan_entry entries[MOST_ENTRIES];
} ticket;

/* Deliberately unsynchronized: only the gate's promises keep a reader from a page that is being
 * made, written or freed. */
typedef struct engine_page {
    ag_page name; /* its id is 0 while there is no such page */
    bool is_open;
    page_view texels;
} engine_page;

typedef struct engine {
    subject base;
    ag_gate *gate;
    engine_page pages[GATE_PAGES];
    cell cells[GATE_PAGES * PAGE_CELLS];
    engine_sprite sprites[GATE_SPRITES];
    ticket tickets[MOST_TICKETS];
    uint64_t epoch;
    /* Shared with other threads. */
    queue copies, reports;
    _Atomic(uint64_t) digests[DIGESTS_KEPT]; /* by epoch, whose low bits replace theirs */
    atomic_bool stopping;
    pthread_t owner, reclaimer, workers[WORKERS];
} engine;

/* packer.c */
/* Any thread. It has no levels if there is no such page. */
page_view packer_find_page(const engine *game, uint32_t index, uint32_t id);
void packer_open_pages(engine *game);
void packer_close_a_page(engine *game);
/* NULL if the open pages are full. */
cell *packer_take(engine *game, picture image);
/* Spoils and takes back all that the gate has freed, after checking that it was right to. */
void packer_collect(engine *game);

/* plans.c */
void begin_a_plan(engine *game);
/* Begins a plan that removes the sprite; false if that cannot be done now. */
bool begin_removal(engine *game, engine_sprite *sprite);

/* tickets.c */
/* Enters a plan that the gate has accepted, and issues its copies. */
void checked_begin(engine *game, ticket *plan);
void checked_report(engine *game, plan_entry *copy);
void checked_try_commit(engine *game, ticket *plan);
void checked_abort(engine *game, ticket *plan);
/* Any thread: fails the run unless the snapshot is exactly what was expected at its epoch. */
void check_against_expected(subject *target, const ag_snapshot *snapshot);

/* copier.c */
void *run_copies(void *argument);

#endif
