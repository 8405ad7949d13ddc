/* A gate with one page of 256x256, and on it `hero` at (0,0) 64x64 and `effect` at (64,0) 32x32. */
#ifndef AG_TESTS_CORE_DUO_H
#define AG_TESTS_CORE_DUO_H

#include "atlasgate/gate.h"
#include "support/counting_allocator.h"
#include "support/testing.h"

typedef struct gate_duo {
    counting_allocator allocator;
    ag_gate *gate;
    const ag_mapping *mapping;
    ag_page page;
    ag_sprite hero, effect;
} gate_duo;

int duo_set_up(void **state);
int duo_tear_down(void **state);
#define DUO_TEST(test) cmocka_unit_test_setup_teardown(test, duo_set_up, duo_tear_down)

/* From where the sprite is now, to the same page. */
ag_entry duo_move(const gate_duo *duo, ag_sprite sprite, uint32_t x, uint32_t y);
ag_entry duo_upload(const gate_duo *duo, ag_sprite sprite, ag_rect to);
ag_ticket duo_begin(const gate_duo *duo, ag_entry entry);
/* Moves `hero` to (x, y), and `effect` 64 texels to the right of that. */
ag_ticket duo_begin_both(const gate_duo *duo, uint32_t x, uint32_t y);
/* Reports every copy as finished, and commits. */
void duo_finish(const gate_duo *duo, ag_ticket ticket);

ag_location duo_locate(const gate_duo *duo, ag_sprite sprite);
/* Also checks that the areas add up. */
ag_gate_stats duo_stats(const gate_duo *duo);
/* The area that comes free now, without a grace period or after one. */
uint64_t duo_take_freed(const gate_duo *duo);
uint64_t duo_reclaim(const gate_duo *duo);

enum { HERO_AREA = 64 * 64, EFFECT_AREA = 32 * 32 };

#define assert_at(location, left, top)                                                             \
    do {                                                                                           \
        ag_location at_ = (location);                                                              \
        assert_int_equal(at_.flags, AG_LOCATION_VISIBLE);                                          \
        assert_int_equal(at_.rect.x, left);                                                        \
        assert_int_equal(at_.rect.y, top);                                                         \
    } while (0)

#endif
