#include "driver.h"

#include "base/geometry.h"

#include <stdlib.h>

#define WITH_RETRY(call) ((status = (call)) == AG_OUT_OF_MEMORY ? (call) : status)

static uint32_t most_retired(const driver *self)
{
    return 8 * self->config.sprites;
}

driver *driver_create(driver_config config)
{
    driver *self = must_allocate(1, sizeof *self);
    config.max_pages = config.least_side ? 1 : AG_OR(config.max_pages, AG_MAX_PAGES);
    config.sprites = AG_OR(config.sprites, 4096);
    self->config = config;
    self->sprites = must_allocate(config.sprites, sizeof *self->sprites);
    self->moving = must_allocate(most_retired(self), sizeof *self->moving);
    self->retired = must_allocate(most_retired(self), sizeof *self->retired);
    counting_allocator_init(&self->allocator);
    if (config.fail_allocation)
        counting_allocator_fail_nth(&self->allocator, config.fail_allocation);
    assert_ok(ag_heap_init(&self->heap, &self->allocator.hooks));
    ag_layout_config wanted = {config.max_pages, !config.between_pages_only, config.least_side,
                               config.least_side};
    ag_status status;
    assert_ok(WITH_RETRY(ag_layout_create(&self->heap, &wanted, &self->layout)));
    assert_ok(WITH_RETRY(ag_planner_create(self->layout, config.own_copy, &self->planner)));
    return self;
}

static void validate(const driver *self)
{
    const char *broken = ag_layout_validate(self->layout);
    REQUIRE_THAT(!broken, "%s", broken);
}

void driver_destroy(driver *self)
{
    validate(self);
    ag_planner_destroy(self->planner);
    ag_layout_destroy(self->layout);
    assert_true(counting_allocator_is_clean(&self->allocator));
    for (uint32_t page = 0; page < AG_MAX_PAGES; page++)
        free(self->pages[page].cells);
    free(self->sprites);
    free(self->moving);
    free(self->retired);
    free(self);
}

uint32_t driver_open_page(driver *self, uint32_t width, uint32_t height)
{
    uint32_t page = 0;
    while (page < AG_MAX_PAGES - 1 && self->pages[page].cells)
        page++;
    assert_null(self->pages[page].cells);
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_open_page(self->layout, page, width, height)), AG_OK);
    self->pages[page] =
        (driver_page){must_allocate((size_t)width * height, 1), width, height, 0, false};
    self->open_pages++;
    return page;
}

void driver_seal_page(driver *self, uint32_t page)
{
    ag_layout_seal_page(self->layout, page);
    self->pages[page].sealed = true;
}

bool driver_resize(driver *self, uint32_t page, uint32_t width, uint32_t height)
{
    driver_page *old = &self->pages[page];
    uint8_t *cells = must_allocate((size_t)width * height, 1);
    bool fits = true;
    for (uint32_t y = 0; y < old->height; y++)
        for (uint32_t x = 0; x < old->width; x++)
            if (x < width && y < height)
                cells[y * width + x] = old->cells[y * old->width + x];
            else
                fits &= !old->cells[y * old->width + x];
    ag_status status;
    assert_status(WITH_RETRY(ag_layout_resize_page(self->layout, page, width, height)),
                  fits ? AG_OK : AG_FULL);
    free(fits ? old->cells : cells);
    if (fits)
        *old = (driver_page){cells, width, height, old->blocks, old->sealed};
    return fits;
}

static bool page_has_room(const driver_page *page, uint32_t width, uint32_t height)
{
    uint32_t *free_above = must_allocate(page->width, sizeof *free_above);
    bool found = false;
    for (uint32_t y = 0; y < page->height && !found; y++)
        for (uint32_t x = 0, run = 0; x < page->width && !found; x++) {
            free_above[x] = page->cells[y * page->width + x] ? 0 : free_above[x] + 1;
            run = free_above[x] >= height ? run + 1 : 0;
            found = run >= width;
        }
    free(free_above);
    return found;
}

bool driver_has_room(const driver *self, uint32_t width, uint32_t height)
{
    for (const driver_page *page = self->pages; page < self->pages + AG_MAX_PAGES; page++)
        if (page->cells && !page->sealed && page_has_room(page, width, height))
            return true;
    return false;
}

static void flip_cells(driver *self, ag_layout_spot spot, bool taken)
{
    assert_in_range(spot.page, 0, AG_MAX_PAGES - 1);
    assert_true(ag_layout_block_is(self->layout, spot.block, spot.page, spot.rect));
    driver_page *page = &self->pages[spot.page];
    assert_true(spot.block && page->cells && !(taken && page->sealed));
    assert_true(ag_rect_inside(spot.rect, (ag_rect){0, 0, page->width, page->height}));
    uint32_t overlapping = 0;
    for (uint32_t y = spot.rect.y; y < spot.rect.y + spot.rect.height; y++)
        for (uint32_t x = spot.rect.x; x < spot.rect.x + spot.rect.width; x++) {
            overlapping += page->cells[y * page->width + x] == taken;
            page->cells[y * page->width + x] = taken;
        }
    assert_int_equal(overlapping, 0);
    page->blocks = taken ? page->blocks + 1 : page->blocks - 1;
}

void driver_take_cells(driver *self, ag_layout_spot spot)
{
    flip_cells(self, spot, true);
}

bool driver_add(driver *self, uint32_t id, uint32_t width, uint32_t height, bool may_rotate)
{
    ag_layout_spot spot;
    ag_status status;
    for (;;) {
        status = WITH_RETRY(ag_layout_place(self->layout, width, height, may_rotate, &spot));
        if (status != AG_FULL)
            break;
        if (self->open_pages >= self->config.max_pages)
            return false;
        driver_open_page(self, self->config.side, self->config.side);
    }
    assert_int_equal(status, AG_OK);
    assert_true(may_rotate || !spot.rotated);
    assert_int_equal(spot.rect.width, spot.rotated ? height : width);
    assert_int_equal(spot.rect.height, spot.rotated ? width : height);
    flip_cells(self, spot, true);
    assert_int_equal(self->sprites[id].at.block, 0);
    self->sprites[id].at = spot;
    driver_pin(self, id, false);
    return true;
}

void driver_pin(driver *self, uint32_t id, bool pinned)
{
    self->sprites[id].pinned = pinned;
    ag_layout_settle(self->layout, self->sprites[id].at.block, id, pinned);
}

void driver_retire(driver *self, ag_layout_spot *spot)
{
    assert_true(self->retired_count < most_retired(self));
    ag_layout_retire(self->layout, spot->block);
    self->retired[(self->first_retired + self->retired_count++) % most_retired(self)] =
        (driver_retired){*spot, self->frame};
    spot->block = 0;
}

void driver_remove(driver *self, uint32_t id)
{
    driver_retire(self, &self->sprites[id].at);
    if (self->sprites[id].going.block)
        driver_retire(self, &self->sprites[id].going);
}

void driver_free_retired(driver *self)
{
    for (; self->retired_count; self->retired_count--) {
        driver_retired oldest = self->retired[self->first_retired];
        if (oldest.frame + self->config.held_frames >= self->frame)
            break;
        self->first_retired = (self->first_retired + 1) % most_retired(self);
        flip_cells(self, oldest.spot, false);
        ag_layout_free(self->layout, oldest.spot.block);
        driver_page *page = &self->pages[oldest.spot.page];
        if (page->blocks)
            continue;
        ag_layout_close_page(self->layout, oldest.spot.page);
        free(page->cells);
        page->cells = NULL;
        self->open_pages--;
    }
    ag_layout_tend(self->layout);
}

void driver_next_frame(driver *self)
{
    self->frame++;
    driver_free_retired(self);
    ag_layout_tick(self->layout);
    if (!self->config.never_validates)
        validate(self);
}
