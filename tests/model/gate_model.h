/* The gate as gate.h describes it, in flat arrays and scans. It never calls the library: it is
 * told which names the gate gave out, and says what each call must answer. */
#ifndef AG_TESTS_MODEL_GATE_MODEL_H
#define AG_TESTS_MODEL_GATE_MODEL_H

#include "atlasgate/gate.h"
#include "support/scene.h"

/* Nothing is ever forgotten, so these bound a whole run. */
enum { MODEL_ITEMS = 1024, MODEL_PLAN = 6, MODEL_HOLDS = 4 };

typedef struct model_page {
    ag_page page;
    bool closed, gone;
} model_page;

typedef struct model_region {
    model_page *page;
    ag_rect rect;
    bool planned;        /* a pending ticket would show it */
    unsigned copies;     /* unsettled ones that read or write it */
    bool uploading;      /* one of those is its upload */
    uint64_t born, died; /* shown in these epochs and between, but for the last; 0 is not yet */
    bool freed;
} model_region;

typedef struct model_sprite {
    ag_sprite sprite;
    bool removed;
    model_region *region;
    struct model_entry *pending; /* its entry in a pending ticket, unless withdrawn */
} model_sprite;

typedef struct model_entry {
    ag_entry entry;
    struct model_ticket *ticket;
    model_sprite *sprite;
    model_region *from, *to;
    bool unsettled, ordered, withdrawn;
} model_entry;

typedef struct model_ticket {
    ag_ticket ticket;
    bool pending;
    uint64_t failure; /* which of the tickets aborted by a report it is, from 1 */
    size_t count;
    model_entry entries[MODEL_PLAN];
} model_ticket;

typedef struct model_hold {
    const ag_snapshot *snapshot; /* NULL if not in use */
    uint64_t epoch;
    scene shown;
} model_hold;

typedef struct gate_model {
    uint64_t epoch, reclaimed_epoch, generation, failures;
    scene shown;
    model_hold holds[MODEL_HOLDS];
    size_t page_count, sprite_count, region_count, ticket_count;
    model_page pages[MODEL_ITEMS];
    model_sprite sprites[MODEL_ITEMS];
    model_region regions[MODEL_ITEMS];
    model_ticket tickets[MODEL_ITEMS];
} gate_model;

/* NULL for a name that was never given out, a page that is gone or a sprite that was removed. */
model_page *model_find_page(gate_model *model, uint32_t id);
model_sprite *model_find_sprite(gate_model *model, ag_sprite sprite);

/* It has ended, and has no copy out. */
bool model_ticket_is_over(const model_ticket *ticket);
bool model_area_is_free(const gate_model *model, const model_page *page, ag_rect rect);
/* Every reason to refuse the plan, any of which the gate may give; empty if there is none. */
status_set model_plan_problems(gate_model *model, const ag_entry *entries, size_t count);

/* These follow a call that succeeded, and check the names that it gave out. */
void model_open_page(gate_model *model, ag_page page);
void model_make_sprite(gate_model *model, ag_sprite sprite);
void model_begin(gate_model *model, const ag_entry *entries, size_t count, ag_ticket ticket);
void model_adopt(gate_model *model, const ag_entry *entries, size_t count);
void model_take_freed(gate_model *model, const ag_freed *freed);

/* These do what the call does, and return what it may answer. */
status_set model_close_page(gate_model *model, uint32_t id);
status_set model_report(gate_model *model, model_ticket *ticket, ag_sprite sprite,
                        ag_report report);
status_set model_report_batch(gate_model *model, model_ticket *ticket, const ag_sprite *sprites,
                              size_t count, ag_report report);
status_set model_try_commit(gate_model *model, model_ticket *ticket);
status_set model_abort(gate_model *model, model_ticket *ticket);

/* Whether ag_gate_take_freed() has anything to hand back. */
bool model_has_freed(const gate_model *model);
void model_check_stats(const gate_model *model, const ag_gate_stats *stats);

#endif
