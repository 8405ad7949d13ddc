#include "groups.h"
#include "host.h"

#include "base/geometry.h"

enum { SIDE = 64, AREA = SIDE * SIDE, SQUARE = 8, PER_PAGE = AREA / SQUARE / SQUARE, GUEST = 1000 };

/* Full pages of squares, of which the white ones of a chequerboard are then removed. */
static host *chequered(host_config config, uint32_t pages)
{
    config.side = SIDE;
    host *self = host_create(config);
    for (uint32_t id = 0; id < pages * PER_PAGE; id++)
        assert_true(host_add(self, id, SQUARE, SQUARE, false));
    for (uint32_t id = 0; id < pages * PER_PAGE; id++)
        if ((self->sprites[id].at.rect.x + self->sprites[id].at.rect.y) / SQUARE % 2)
            host_remove(self, id);
    host_next_frame(self);
    return self;
}

static void run_frames(host *self, int frames, uint64_t budget)
{
    while (frames--)
        host_tick(self, budget);
}

static uint32_t first_on(const host *self, uint32_t page)
{
    uint32_t id = 0;
    while (!self->sprites[id].at.block || self->sprites[id].at.page != page)
        id++;
    return id;
}

static void half_empty_pages_are_merged_in_either_copy_mode(void **state)
{
    (void)state;
    for (int between = 0; between < 2; between++) {
        host *self = chequered((host_config){.between_pages_only = between}, 5);
        run_frames(self, 12, AREA / 4);
        assert_int_equal(self->open_pages, 3);
        assert_int_equal(self->moves, PER_PAGE);
        host_destroy(self);
    }
}

static void a_sprite_larger_than_the_budget_gets_room_made_and_moves(void **state)
{
    (void)state;
    for (int between = 0; between < 2; between++) {
        host *self = chequered((host_config){.between_pages_only = between, .held_frames = 2}, 1);
        run_frames(self, 3, 1);
        host_add(self, GUEST, 24, 24, false);
        assert_int_equal(self->open_pages, 2);
        run_frames(self, 40, 1);
        assert_int_equal(self->open_pages, 1);
        host_destroy(self);
    }
}

static void the_page_with_a_pin_is_the_one_that_is_kept(void **state)
{
    (void)state;
    for (uint32_t page = 0; page < 3; page++) {
        host *self = chequered((host_config){0}, 3);
        host_pin(self, first_on(self, page), true);
        run_frames(self, 10, AREA / 4);
        host_compact(self);
        assert_int_equal(self->open_pages, 2);
        assert_non_null(self->pages[page].cells);
        host_destroy(self);
    }
}

static void a_page_that_cannot_be_emptied_does_not_hold_up_the_others(void **state)
{
    (void)state;
    host *self = chequered((host_config){0}, 3);
    host_open_page(self, SIDE + 1, SIDE);
    host_add(self, GUEST, SIDE + 1, 4, false);
    run_frames(self, 20, AREA / 4);
    assert_int_equal(self->open_pages, 2);
    host_destroy(self);
}

static void replace_random(host *self, uint32_t ids)
{
    uint32_t id = host_random(self, ids);
    if (!self->sprites[id].at.block)
        return;
    host_remove(self, id);
    host_add(self, id, SQUARE, SQUARE, false);
}

static void compaction_finishes_under_churn_with_late_commits(void **state)
{
    (void)state;
    host *self = chequered((host_config){.held_frames = 2}, 7);
    for (int frame = 0; frame < 60; frame++) {
        for (int i = 0; i < 8; i++)
            replace_random(self, 7 * PER_PAGE);
        host_plan_frame(self, AREA / 8);
        if (frame % 3 == 2)
            host_commit(self);
        host_next_frame(self);
    }
    assert_int_equal(self->open_pages, 4);
    host_destroy(self);
}

/* Returns whether it was placed within so many frames. Small adds compete with it meanwhile. */
static bool wait_for_room(host *self, uint32_t width, uint32_t height, int frames)
{
    while (!host_add(self, GUEST, width, height, true)) {
        if (!frames--)
            return false;
        replace_random(self, PER_PAGE);
        ag_layout_want(self->layout, width, height, true);
        host_tick(self, AREA / 32);
    }
    return true;
}

static void an_add_that_waits_gets_a_hole_in_either_copy_mode(void **state)
{
    (void)state;
    for (uint32_t pages = 1; pages <= 2; pages++) {
        host *self = chequered(
            (host_config){.max_pages = pages, .between_pages_only = pages == 2, .held_frames = 2},
            pages);
        assert_true(wait_for_room(self, 40, 32, 20));
        host_destroy(self);
    }
}

static bool in_top_half(const host_sprite *sprite)
{
    return sprite->at.block && sprite->at.rect.y < SIDE / 2;
}

static void a_hole_is_made_where_there_are_no_pins(void **state)
{
    (void)state;
    host *self = chequered((host_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (in_top_half(&self->sprites[id]))
            host_pin(self, id, true);
    ag_layout_want(self->layout, 32, 24, true);
    host_tick(self, AREA);
    assert_true(host_add(self, GUEST, 32, 24, false));
    host_destroy(self);
}

static void a_hole_does_not_wait_for_space_that_is_held_for_ever(void **state)
{
    (void)state;
    host *self = chequered((host_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (in_top_half(&self->sprites[id]))
            ag_layout_retire(self->layout, self->sprites[id].at.block);
    for (int frame = 0; frame < 40; frame++) {
        ag_layout_want(self->layout, 32, 24, true);
        host_tick(self, AREA);
    }
    assert_true(host_add(self, GUEST, 32, 24, false));
    host_destroy(self);
}

static void moves_for_an_add_that_can_never_fit_come_to_an_end(void **state)
{
    (void)state;
    host *self = chequered((host_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (self->sprites[id].at.block && self->sprites[id].at.rect.x == SIDE / 2)
            host_pin(self, id, true);
    for (int frame = 0; frame < 100; frame++) {
        /* The first of a group is placed, and taken back when the second is refused. */
        ag_layout_spot first;
        assert_int_equal(ag_layout_place(self->layout, 4, 4, false, &first), AG_OK);
        assert_false(host_add(self, GUEST, 44, 44, false));
        ag_layout_free(self->layout, first.block);
        ag_layout_want(self->layout, 44, 44 - frame % 2, true);
        assert_true(host_tick(self, AREA / 4) == 0 || frame < 50);
    }
    host_destroy(self);
}

static void a_hole_kept_for_an_add_is_given_up_when_its_page_empties(void **state)
{
    (void)state;
    host *self = chequered((host_config){.max_pages = 1}, 1);
    ag_layout_want(self->layout, 32, 32, true);
    assert_true(host_tick(self, AREA) > 0);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (self->sprites[id].at.block)
            ag_layout_free(self->layout, self->sprites[id].at.block);
    ag_layout_spot spot;
    assert_int_equal(ag_layout_place(self->layout, SIDE, SIDE, false, &spot), AG_OK);
    host_destroy(self);
}

/* A cache that stays 85% full, of small sprites and now and then a large one. */
static uint32_t large_adds_refused(uint64_t budget)
{
    enum { PAGE = 256, IDS = 2000 };
    host *self = host_create((host_config){.side = PAGE, .max_pages = 1});
    uint32_t refused = 0;
    uint64_t live = 0;
    for (uint32_t add = 0; add < 6000; add++) {
        uint32_t least = add % 40 ? 4 : 28, id = add % IDS;
        uint32_t width = least + host_random(self, 7), height = least + host_random(self, 7);
        for (uint32_t old = id; old == id || live > PAGE * PAGE * 85 / 100;
             old = (id + 1 + host_random(self, IDS - 1)) % IDS)
            if (self->sprites[old].at.block) {
                live -= ag_rect_area(self->sprites[old].at.rect);
                host_remove(self, old);
            }
        if (host_add(self, id, width, height, false)) {
            live += (uint64_t)width * height;
        } else {
            ag_layout_want(self->layout, width, height, false);
            refused += add % 40 == 0;
        }
        if (add % 20 == 0 && budget)
            host_tick(self, budget);
        else if (add % 20 == 0)
            host_next_frame(self);
    }
    host_destroy(self);
    return refused;
}

static void holes_are_kept_ready_for_large_adds_at_the_cap(void **state)
{
    (void)state;
    assert_in_range(large_adds_refused(0), 30, 150);
    assert_in_range(large_adds_refused(256 * 256 / 16), 0, 2);
}

static void thorough_compaction_leaves_no_page_and_no_gap_to_spare(void **state)
{
    (void)state;
    host *self = chequered((host_config){0}, 5);
    host_compact(self);
    assert_int_equal(self->open_pages, 3);
    assert_true(host_has_room(self, SIDE, SIDE / 2));
    host_destroy(self);
}

static void a_transfer_packs_afresh_and_leaves_pins_where_they_are(void **state)
{
    (void)state;
    host *self = chequered((host_config){.between_pages_only = true}, 1);
    host_pin(self, 0, true);
    assert_int_equal(host_plan_transfer(self, 0, host_open_page(self, SIDE, SIDE / 2)),
                     PER_PAGE / 2);
    host_commit(self);
    host_next_frame(self);
    assert_int_equal(self->open_pages, 1);
    host_destroy(self);
}

static void a_transfer_that_does_not_fit_changes_nothing(void **state)
{
    (void)state;
    host *self = chequered((host_config){0}, 1);
    host_pin(self, 0, true);
    uint32_t narrow = host_open_page(self, 47, 47);
    ag_layout_plan plan;
    assert_int_equal(ag_layout_plan_transfer(self->layout, 0, narrow, &plan), AG_FULL);
    assert_true(host_add(self, GUEST, 47, 47, false));
    assert_int_equal(self->sprites[GUEST].at.page, narrow);
    assert_int_equal(host_plan_transfer(self, 0, host_open_page(self, 2 * SIDE, SIDE)),
                     PER_PAGE / 2);
    host_destroy(self);
}

int run_planning_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_empty_pages_are_merged_in_either_copy_mode),
        cmocka_unit_test(a_sprite_larger_than_the_budget_gets_room_made_and_moves),
        cmocka_unit_test(the_page_with_a_pin_is_the_one_that_is_kept),
        cmocka_unit_test(a_page_that_cannot_be_emptied_does_not_hold_up_the_others),
        cmocka_unit_test(compaction_finishes_under_churn_with_late_commits),
        cmocka_unit_test(an_add_that_waits_gets_a_hole_in_either_copy_mode),
        cmocka_unit_test(a_hole_is_made_where_there_are_no_pins),
        cmocka_unit_test(a_hole_does_not_wait_for_space_that_is_held_for_ever),
        cmocka_unit_test(moves_for_an_add_that_can_never_fit_come_to_an_end),
        cmocka_unit_test(a_hole_kept_for_an_add_is_given_up_when_its_page_empties),
        cmocka_unit_test(holes_are_kept_ready_for_large_adds_at_the_cap),
        cmocka_unit_test(thorough_compaction_leaves_no_page_and_no_gap_to_spare),
        cmocka_unit_test(a_transfer_packs_afresh_and_leaves_pins_where_they_are),
        cmocka_unit_test(a_transfer_that_does_not_fit_changes_nothing),
    };
    return cmocka_run_group_tests_name("planning", tests, NULL, NULL);
}
