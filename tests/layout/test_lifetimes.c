/* Sprites that last hardly longer than their space takes to come back. */
#include "driver.h"

enum { SIDE = 64, LAG = 3, IN_FRAME = 100, LIFE = 4, FRAMES = 200 };

static uint32_t first_of(uint32_t frame)
{
    return frame % (2 * LIFE) * IN_FRAME;
}

/* Adds a burst of any size, and removes the one of LIFE frames before. */
static void play_frame(driver *self)
{
    for (uint32_t id = first_of(self->frame + LIFE), end = id + IN_FRAME; id < end; id++)
        if (self->sprites[id].at.block)
            driver_remove(self, id);
    uint32_t count = driver_random(self, 3) ? 8 : IN_FRAME;
    for (uint32_t id = first_of(self->frame), end = id + count; id < end; id++)
        driver_add(self, id, 4 + driver_random(self, 8), 12, false);
    driver_frame(self, SIDE * SIDE);
}

static void play(driver *self)
{
    for (int frame = 0; frame < FRAMES; frame++)
        play_frame(self);
}

TEST(fleeting_sprites_are_not_moved_unless_space_comes_back_at_once)
{
    for (uint32_t held = 0; held < LAG; held += LAG - 1) {
        driver *self = driver_create((driver_config){.side = SIDE, .held_frames = held});
        play(self);
        uint64_t moves = self->moves;
        play(self);
        assert_int_equal(self->moves == moves, held > 0);
        driver_destroy(self);
    }
}

TEST(those_that_outlast_the_fleeting_ones_are_put_together)
{
    enum { LASTING = 2 * LIFE * IN_FRAME };
    driver *self = driver_create((driver_config){.side = SIDE, .held_frames = LAG - 1});
    for (uint32_t id = LASTING; id < LASTING + 10; id++) {
        play_frame(self);
        driver_add(self, id, 8, 12, false);
    }
    play(self);
    for (uint32_t id = 0; id < LASTING; id++)
        if (self->sprites[id].at.block)
            driver_remove(self, id);
    for (int frame = 0; frame < FRAMES; frame++)
        driver_frame(self, SIDE * SIDE);
    assert_int_equal(self->open_pages, 1);
    driver_destroy(self);
}

TEST(a_page_of_fleeting_sprites_is_left_to_empty_unless_no_other_can_be_opened)
{
    driver *self = driver_create((driver_config){.side = SIDE, .held_frames = LAG - 1});
    play(self);
    for (uint32_t id = 0; id < first_of(2 * LIFE - 1) + IN_FRAME; id++)
        if (self->sprites[id].at.block)
            driver_remove(self, id);
    while (self->open_pages)
        driver_next_frame(self);
    driver_add(self, 0, SIDE, SIDE - 8, false);
    for (int frame = 0; frame < LAG; frame++)
        driver_next_frame(self);
    ag_layout_spot spot;
    assert_status(ag_layout_place(self->layout, 8, 8, false, &spot), AG_FULL);
    assert_ok(ag_layout_place_at_cap(self->layout, 8, 8, false, &spot));
    driver_destroy(self);
}
