/* Seeded hosts that do everything the interface allows, in any order. */
#include "groups.h"
#include "host.h"

enum { SIDE = 64, IDS = 300 };

static uint32_t random_side(host *self)
{
    return 1 + host_random(self, host_random(self, 8) ? 10 : 40);
}

static void add_random(host *self, uint32_t id)
{
    uint32_t width = random_side(self), height = random_side(self);
    bool may_rotate = !host_random(self, 4);
    if (host_add(self, id, width, height, may_rotate))
        return;
    /* Room may be kept for an add that waits, until the next plan that it does not wait for. */
    uint32_t phase = self->frame % 16;
    assert_false(phase > 6 && host_has_room(self, width, height));
    assert_false(phase > 6 && may_rotate && host_has_room(self, height, width));
    ag_layout_want(self->layout, width, height, phase < 6);
}

static void change_random(host *self, bool growing)
{
    uint32_t id = host_random(self, IDS);
    host_sprite *sprite = &self->sprites[id];
    if (!sprite->at.block) {
        if (growing || !host_random(self, 6))
            add_random(self, id);
    } else if (!growing || !host_random(self, 4)) {
        host_remove(self, id);
    } else if (!sprite->going.block && !host_random(self, 30)) {
        host_pin(self, id, !sprite->pinned);
    }
}

static void grow_first_page(host *self)
{
    host_page old = self->pages[0];
    if (!old.cells || old.sealed || old.width > 2 * SIDE)
        return;
    host_commit(self);
    host_plan_transfer(self, 0, host_open_page(self, old.width + host_random(self, 9), old.height));
    host_commit(self);
    for (uint32_t id = 0; id < IDS; id++)
        assert_false(self->sprites[id].at.block && self->sprites[id].at.page == 0);
}

static void play_frame(host *self)
{
    for (uint32_t changes = host_random(self, 50); changes--;)
        change_random(self, self->frame % 60 < 35);
    if (!host_random(self, 40))
        grow_first_page(self);
    if (host_random(self, 40))
        host_plan_frame(self, 1 + host_random(self, SIDE * SIDE / 2));
    else
        host_plan_thorough(self);
    for (uint32_t id = 0; id < IDS; id++)
        if (self->sprites[id].going.block && host_random(self, 3))
            host_end_move(self, id, host_random(self, 10));
    host_next_frame(self);
}

static host *play(uint32_t seed, uint32_t frames, uint64_t fail_allocation)
{
    static const uint32_t caps[] = {0, 1, 3};
    host *self = host_create((host_config){.side = SIDE,
                                           .max_pages = caps[seed % 3],
                                           .between_pages_only = seed % 5 == 4,
                                           .held_frames = seed % 4,
                                           .fail_allocation = fail_allocation});
    self->random = seed;
    while (self->frame < frames)
        play_frame(self);
    host_commit(self);
    return self;
}

static void nothing_overlaps_and_no_room_is_missed(void **state)
{
    (void)state;
    uint64_t moves = 0;
    for (uint32_t seed = 0; seed < 60; seed++) {
        host *self = play(seed, 150, 0);
        moves += self->moves;
        host_destroy(self);
    }
    assert_true(moves > 1000);
}

static void an_atlas_that_stops_changing_stops_moving(void **state)
{
    (void)state;
    for (uint32_t seed = 100; seed < 130; seed++) {
        host *self = play(seed, 30 + seed % 30, 0);
        for (int frame = 0; frame < 400; frame++)
            assert_true(host_tick(self, SIDE * SIDE / 4) == 0 || frame < 60);
        host_destroy(self);
    }
}

static void thorough_plans_come_to_an_end_and_open_no_page(void **state)
{
    (void)state;
    for (uint32_t seed = 200; seed < 230; seed++) {
        host *self = play(seed, 30 + seed % 30, 0);
        uint32_t pages = self->open_pages;
        host_compact(self);
        assert_true(self->open_pages <= pages);
        assert_int_equal(host_compact(self), 0);
        host_destroy(self);
    }
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 3; seed++)
        for (uint64_t failing = 1, made = 1; failing <= made; failing++) {
            host *self = play(seed, 50, failing);
            host_compact(self);
            made = self->allocations;
            host_destroy(self);
        }
}

/* A page that loses most of its blocks makes its holes again, and needs many more than it had. */
static void any_allocation_may_fail_while_a_page_starts_again(void **state)
{
    (void)state;
    enum { BLOCKS = SIDE * SIDE / 4 };
    for (uint64_t failing = 1, made = 1; failing <= made; failing++) {
        host *self =
            host_create((host_config){.side = SIDE, .max_pages = 1, .fail_allocation = failing});
        for (uint32_t id = 0; id < BLOCKS; id++)
            host_add(self, id, 2, 2, false);
        for (uint32_t id = 0; id < BLOCKS; id++)
            if (host_random(self, 3))
                host_remove(self, id);
        host_next_frame(self);
        for (uint32_t id = 0; id < BLOCKS; id++)
            assert_true(self->sprites[id].at.block || host_add(self, id, 2, 2, false));
        made = self->allocations;
        host_destroy(self);
    }
}

int run_random_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_overlaps_and_no_room_is_missed),
        cmocka_unit_test(an_atlas_that_stops_changing_stops_moving),
        cmocka_unit_test(thorough_plans_come_to_an_end_and_open_no_page),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_allocation_may_fail_while_a_page_starts_again),
    };
    return cmocka_run_group_tests_name("random", tests, NULL, NULL);
}
