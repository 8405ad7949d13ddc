/* An engine in miniature around a gate, with one page and a counting allocator. A call succeeds, or
 * breaks a requirement. */
#ifndef AG_TESTS_SUPPORT_GATE_HOST_H
#define AG_TESTS_SUPPORT_GATE_HOST_H

#include "atlasgate/gate.h"
#include "support/counting_allocator.h"
#include "support/snapshots.h"

enum { HERO_AREA = 64 * 64, EFFECT_AREA = 32 * 32 };

typedef struct gate_host {
    counting_allocator allocator;
    ag_gate *gate;
    const ag_mapping *mapping;
    ag_page page;
    uint32_t first_page_width;
    ag_sprite hero, effect;
    size_t freed; /* regions and pages that have been taken back */
} gate_host;

/* With a `width` of 0 it opens no page. */
gate_host *gate_host_create(uint32_t width, uint32_t height);
/* A page of 256x256, and in epoch 1 `hero` at (0,0) 64x64 and `effect` at (64,0) 32x32. */
gate_host *gate_host_with_two_sprites(void);
/* What must hold between any two calls. */
void gate_validate(const gate_host *g);
/* Also validates, and checks for leaks. */
void gate_host_destroy(gate_host *g);

ag_sprite gate_new_sprite(const gate_host *g);
/* A new sprite, shown at once. */
ag_sprite gate_adopt(const gate_host *g, ag_rect to);
/* From where the sprite is now, to the same page. */
ag_entry gate_move(const gate_host *g, ag_sprite sprite, uint32_t x, uint32_t y);
ag_entry gate_upload(const gate_host *g, ag_sprite sprite, ag_rect to);
ag_ticket gate_begin(const gate_host *g, ag_entry entry);
/* Moves `hero` to (x, y), and `effect` 64 texels to the right of that. */
ag_ticket gate_begin_both(const gate_host *g, uint32_t x, uint32_t y);
/* Reports every copy as finished, and commits. */
void gate_finish(const gate_host *g, ag_ticket ticket);

/* Also checks that the areas add up. */
ag_gate_stats gate_stats(const gate_host *g);
/* The area that comes free now, without a grace period or after one. */
uint64_t gate_take_freed(gate_host *g);
uint64_t gate_reclaim(gate_host *g);
/* As the last, but returns how many regions and pages. */
size_t gate_free_all(gate_host *g);

#define REQUIRE_AT(location, left, top)                                                            \
    do {                                                                                           \
        ag_location at_ = (location);                                                              \
        REQUIRE_EQUAL(at_.flags, AG_LOCATION_VISIBLE);                                             \
        REQUIRE_EQUAL(at_.rect.x, left);                                                           \
        REQUIRE_EQUAL(at_.rect.y, top);                                                            \
    } while (0)

#endif
