/* A gate with one page, on which sprites of 8 by 8 texels lie in numbered cells. */
#ifndef AG_TESTS_GATE_CELLS_H
#define AG_TESTS_GATE_CELLS_H

#include "gate/owner.h"
#include "support/testing.h"

enum { CELL = 8 };

/* The body has `g`, with an empty page whose side is given. */
#define CELLS_TEST(name, side)                                                                     \
    FIXTURE_TEST(name, gate_host *g, gate_host_create(side, side), gate_host_destroy)

ag_rect cell_at(const gate_host *g, uint32_t cell);
/* The upload of a new sprite, whose tag is the cell's number. */
ag_entry upload_to(const gate_host *g, uint32_t cell);
ag_sprite show_one(const gate_host *g, uint32_t cell);
/* Fills the cells [0, count). The caller gives the result to test_free(). */
ag_sprite *show_many(const gate_host *g, uint32_t count);
void remove_many(const gate_host *g, const ag_sprite *sprites, uint32_t count);

const ag_snapshot *hold(const gate_host *g);

#endif
