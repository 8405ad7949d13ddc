/* A gate with one page, on which sprites of 8 by 8 texels lie in numbered cells. */
#ifndef AG_TESTS_GATE_FIXTURE_H
#define AG_TESTS_GATE_FIXTURE_H

#include "gate/owner.h"
#include "support/counting_allocator.h"
#include "support/testing.h"

enum { CELL = 8 };

typedef struct fixture {
    counting_allocator allocator;
    ag_gate *gate;
    ag_page page;
    uint32_t columns;
} fixture;

void fixture_start(fixture *f, uint32_t page_side);
/* Checks the invariants, and that nothing is leaked. */
void fixture_finish(fixture *f);
void expect_valid(const fixture *f);

ag_rect cell_at(const fixture *f, uint32_t cell);
/* The upload of a new sprite, whose tag is the cell's number. */
ag_entry upload_to(const fixture *f, uint32_t cell);
ag_sprite show_one(const fixture *f, uint32_t cell);
/* Fills the cells [0, count). The caller gives the result to test_free(). */
ag_sprite *show_many(const fixture *f, uint32_t count);
void remove_many(const fixture *f, const ag_sprite *sprites, uint32_t count);

const ag_snapshot *hold(const fixture *f);
ag_gate_stats stats_of(const fixture *f);
/* Waits for readers, and returns how many regions and pages came free. */
size_t free_all(const fixture *f);

#endif
