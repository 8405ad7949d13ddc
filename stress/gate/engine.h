/* The engine keeps books of what the gate should have done, so it knows the answer to each call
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
    MOST_LINES = 6,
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
    cell *home;          /* NULL while it is not visible */
    struct line *change; /* of the pending ticket that names it */
} engine_sprite;

/* An entry of a ticket. From being issued until it is reported, it is a copy worker's to read. */
typedef struct line {
    queue_link link;
    struct ticket *ticket;
    engine_sprite *sprite;
    ag_entry entry;
    picture image;
    cell *from, *to;
    ag_report outcome; /* the worker's */
    bool unreported;
} line;

/* Its place is free once it has ended and all its copies were reported. */
typedef struct ticket {
    ag_ticket id;
    bool pending;
    uint32_t count, unreported;
    line lines[MOST_LINES];
} ticket;

typedef struct engine {
    subject base;
    ag_gate *gate;
    page_set pages;
    bool page_is_open[GATE_PAGES];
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
void packer_open_pages(engine *host);
void packer_close_a_page(engine *host);
/* NULL if the open pages are full. */
cell *packer_take(engine *host, picture image);
/* Spoils and takes back all that the gate has freed, after checking that it was right to. */
void packer_collect(engine *host);

/* plans.c */
void begin_a_plan(engine *host);
/* Begins a plan that removes the sprite; false if that cannot be done now. */
bool begin_removal(engine *host, engine_sprite *sprite);

/* books.c */
/* Enters a plan that the gate has accepted, and issues its copies. */
void books_begin(engine *host, ticket *plan);
void books_report(engine *host, line *copy);
void books_try_commit(engine *host, ticket *plan);
void books_abort(engine *host, ticket *plan);
/* Any thread: fails the run unless the snapshot is exactly what the books had at its epoch. */
void books_check_snapshot(subject *target, const ag_snapshot *snapshot);

/* copier.c */
void *run_copies(void *argument);

#endif
