/* A seeded sequence of calls, good and bad, on a gate and its model. After every call the two must
 * agree on all that can be seen. */
#ifndef AG_TESTS_MODEL_GATE_WALK_H
#define AG_TESTS_MODEL_GATE_WALK_H

#include "gate_model.h"
#include "walk.h"

/* The calls that allocate, for walk_series.out_of_memory. */
enum { GATE_CREATE, GATE_OPEN_PAGE, GATE_MAKE_SPRITE, GATE_ADOPT, GATE_BEGIN, GATE_CALLS };

void walk_gate(walk_series *series);

/* Each returns an item that the model has, most often a usable one, or NULL if it has none. */
model_page *pick_page(gate_model *model, rng *random);
model_ticket *pick_ticket(gate_model *model, rng *random);
/* Most often a live sprite. */
ag_sprite pick_sprite(gate_model *model, rng *random);
/* Writes up to MODEL_PLAN entries, most often all valid, and returns how many. */
size_t draw_plan(gate_model *model, rng *random, bool no_moves, ag_entry *entries);

#endif
