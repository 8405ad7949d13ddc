/* Small sprites, which go in rows. */
#include "driver.h"

#include "layout/state.h"

enum { SIDE = 512, MOST = 16000 };

static bool add_glyph(driver *self, uint32_t id, uint32_t least_height)
{
    uint32_t width = 3 + driver_random(self, 8);
    return driver_add(self, id, width, least_height + driver_random(self, 6), false);
}

/* One page at its cap, filled and then thinned out at random. Returns its free area. */
static uint32_t half_free(driver *self)
{
    uint32_t count = 0, area = SIDE * SIDE;
    while (add_glyph(self, count, 5))
        count++;
    for (uint32_t id = 0; id < count; id++)
        if (driver_random(self, 2))
            driver_remove(self, id);
        else
            area -= (uint32_t)ag_rect_area(self->sprites[id].at.rect);
    for (uint32_t frame = 0; frame <= self->config.held_frames; frame++)
        driver_next_frame(self);
    return area;
}

TEST(small_sprites_fill_nine_tenths_of_a_page_in_rows)
{
    driver *self = driver_create((driver_config){.side = SIDE, .sprites = MOST});
    for (uint32_t id = 0; self->open_pages < 2; id++)
        add_glyph(self, id, 5);
    const ag_layout_page *page = self->layout->pages[0];
    assert_in_range(page->occupied, SIDE * SIDE / 10 * 9, SIDE * SIDE);
    assert_true(page->slabs[AG_ROWS].count > 4 * page->slabs[AG_LOOSE].count);
    driver_destroy(self);
}

TEST(at_the_cap_rows_give_their_gaps_to_another_height)
{
    driver *self = driver_create((driver_config){.side = SIDE, .sprites = MOST, .max_pages = 1});
    uint32_t count = 0;
    while (driver_add(self, count, 8, 8, false))
        count++;
    assert_int_equal(count, SIDE * SIDE / 64);
    for (uint32_t id = 0; id < count; id++)
        if (self->sprites[id].at.rect.x % 32)
            driver_remove(self, id);
    driver_next_frame(self);
    for (int frame = 0; frame < 20; frame++, driver_next_frame(self))
        while (driver_add(self, count, 12, 16, false))
            count++;
    assert_false(driver_has_room(self, 12, 16));
    driver_destroy(self);
}

TEST(a_compaction_at_the_cap_makes_a_square_of_a_third_of_the_free_area)
{
    for (int copies = 0; copies < 2; copies++) {
        driver *self = driver_create((driver_config){
            .side = SIDE, .sprites = MOST, .max_pages = 1, .own_copy = copies, .held_frames = 2});
        uint32_t free_area = half_free(self), side = 1;
        while (3 * side * side < free_area)
            side++;
        driver_compact(self);
        assert_true(driver_add(self, MOST - 1, side, side, false));
        driver_destroy(self);
    }
}

TEST(a_large_add_that_waits_gets_a_hole_among_rows)
{
    for (int copies = 0; copies < 2; copies++) {
        driver *self = driver_create((driver_config){
            .side = SIDE, .sprites = MOST, .max_pages = 1, .own_copy = copies, .held_frames = 2});
        half_free(self);
        for (int frame = 0; !driver_add(self, MOST - 1, 200, 200, false); frame++) {
            assert_in_range(frame, 0, 20);
            ag_layout_want(self->layout, 200, 200, true);
            driver_frame(self, SIDE * SIDE / 4);
        }
        driver_destroy(self);
    }
}

TEST(pages_of_sparse_rows_are_merged_though_their_heights_differ)
{
    driver *self = driver_create((driver_config){.side = SIDE, .sprites = MOST});
    uint32_t count = 0;
    for (; self->open_pages < 4; count++)
        add_glyph(self, count, 5 * AG_MAX(self->open_pages, 1) - 1);
    for (uint32_t id = 0; id < count; id++)
        if (id % 6)
            driver_remove(self, id);
    for (int frame = 0; frame < 100; frame++)
        driver_frame(self, SIDE * SIDE / 4);
    assert_int_equal(self->open_pages, 1);
    driver_destroy(self);
}

TEST(validate_tells_a_row_that_is_out_of_order_and_a_hole_over_a_block)
{
    driver *self = driver_create((driver_config){.side = SIDE});
    for (uint32_t id = 0; id < 200; id++)
        driver_add(self, id, 8, 8, false);
    ag_slab *row = ag_block_slab(&self->layout->store, self->sprites[150].at.block);
    ag_layout_page *page = row->page;
    uint64_t *damaged[] = {&row->has.sequence, &page->holes.buckets[0].holes[0]};
    for (size_t at = 0; at < COUNT_OF(damaged); at++) {
        uint64_t sound = *damaged[at];
        *damaged[at] = page->whole;
        assert_non_null(ag_layout_validate(self->layout));
        *damaged[at] = sound;
    }
    driver_destroy(self);
}
