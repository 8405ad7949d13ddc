#include "host.h"

#include "base/geometry.h"

#include <stdlib.h>

#define WITH_RETRY(call) ((status = (call)) == AG_OUT_OF_MEMORY ? (call) : status)

static void *allocate(void *user, size_t size, size_t alignment)
{
    host *self = user;
    if (++self->allocations == self->config.fail_allocation)
        return NULL;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

host *host_create(host_config config)
{
    host *self = calloc(1, sizeof *self);
    assert_non_null(self);
    config.max_pages = config.max_pages ? config.max_pages : HOST_PAGES;
    self->config = config;
    assert_int_equal(ag_heap_init(&self->heap, &(ag_allocator){self, allocate, release}), AG_OK);
    ag_layout_config wanted = {.max_pages = config.max_pages,
                               .moves_within_page = !config.between_pages_only};
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_create(&self->heap, &wanted, &self->layout)), AG_OK);
    return self;
}

void host_destroy(host *self)
{
    ag_layout_destroy(self->layout);
    assert_int_equal(ag_heap_bytes(&self->heap), 0);
    for (uint32_t page = 0; page < HOST_PAGES; page++)
        free(self->pages[page].cells);
    free(self);
}

uint32_t host_random(host *self, uint32_t below)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(self->random >> 33) % below;
}

uint32_t host_open_page(host *self, uint32_t width, uint32_t height)
{
    uint32_t page = 0;
    while (page < HOST_PAGES - 1 && self->pages[page].cells)
        page++;
    assert_null(self->pages[page].cells);
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_open_page(self->layout, page, width, height)), AG_OK);
    self->pages[page] = (host_page){calloc(width, height), width, height, 0, false};
    self->open_pages++;
    return page;
}

void host_seal_page(host *self, uint32_t page)
{
    ag_layout_seal_page(self->layout, page);
    self->pages[page].sealed = true;
}

static bool page_has_room(const host_page *page, uint32_t width, uint32_t height)
{
    uint32_t *free_above = calloc(page->width, sizeof *free_above);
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

bool host_has_room(const host *self, uint32_t width, uint32_t height)
{
    for (const host_page *page = self->pages; page < self->pages + HOST_PAGES; page++)
        if (page->cells && !page->sealed && page_has_room(page, width, height))
            return true;
    return false;
}

static void flip_cells(host *self, ag_layout_spot spot, bool taken)
{
    assert_in_range(spot.page, 0, HOST_PAGES - 1);
    host_page *page = &self->pages[spot.page];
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

bool host_add(host *self, uint32_t id, uint32_t width, uint32_t height, bool may_rotate)
{
    ag_layout_spot spot;
    ag_status status;
    for (;;) {
        status = WITH_RETRY(ag_layout_place(self->layout, width, height, may_rotate, &spot));
        if (status != AG_FULL)
            break;
        if (self->open_pages >= self->config.max_pages)
            return false;
        host_open_page(self, self->config.side, self->config.side);
    }
    assert_int_equal(status, AG_OK);
    assert_true(may_rotate || !spot.rotated);
    assert_int_equal(spot.rect.width, spot.rotated ? height : width);
    assert_int_equal(spot.rect.height, spot.rotated ? width : height);
    flip_cells(self, spot, true);
    assert_int_equal(self->sprites[id].at.block, 0);
    self->sprites[id].at = spot;
    host_pin(self, id, false);
    return true;
}

void host_pin(host *self, uint32_t id, bool pinned)
{
    self->sprites[id].pinned = pinned;
    ag_layout_settle(self->layout, self->sprites[id].at.block, id, pinned);
}

static void retire(host *self, ag_layout_spot *spot)
{
    assert_true(self->retired_count < HOST_RETIRED);
    ag_layout_retire(self->layout, spot->block);
    self->retired[self->retired_count++] = (host_retired){*spot, self->frame};
    spot->block = 0;
}

void host_remove(host *self, uint32_t id)
{
    retire(self, &self->sprites[id].at);
    if (self->sprites[id].going.block)
        retire(self, &self->sprites[id].going);
}

static void start_move(host *self, const ag_layout_move *move, bool transfer)
{
    assert_in_range(move->owner, 0, HOST_SPRITES - 1);
    host_sprite *sprite = &self->sprites[move->owner];
    assert_int_equal(move->from, sprite->at.block);
    assert_false(sprite->going.block || move->to.rotated);
    assert_int_equal(move->to.rect.width, sprite->at.rect.width);
    assert_int_equal(move->to.rect.height, sprite->at.rect.height);
    assert_true(!sprite->pinned || (transfer && ag_rect_equal(move->to.rect, sprite->at.rect)));
    assert_true(move->to.page != sprite->at.page || !self->config.between_pages_only);
    flip_cells(self, move->to, true);
    sprite->going = move->to;
    self->moves++;
}

static size_t start_plan(host *self, ag_layout_plan plan, uint64_t budget, bool transfer)
{
    uint64_t area = 0;
    for (size_t i = 0; i < plan.count; i++) {
        start_move(self, &plan.moves[i], transfer);
        area += ag_rect_area(plan.moves[i].to.rect);
    }
    assert_true(area <= budget || plan.count == 1);
    return plan.count;
}

size_t host_plan_frame(host *self, uint64_t budget)
{
    ag_layout_plan plan;
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_plan_frame(self->layout, budget, &plan)), AG_OK);
    return start_plan(self, plan, budget, false);
}

size_t host_plan_thorough(host *self)
{
    ag_layout_plan plan;
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_plan_thorough(self->layout, &plan)), AG_OK);
    return start_plan(self, plan, UINT64_MAX, false);
}

size_t host_plan_transfer(host *self, uint32_t from, uint32_t to)
{
    ag_layout_plan plan;
    ag_status status;
    assert_int_equal(WITH_RETRY(ag_layout_plan_transfer(self->layout, from, to, &plan)), AG_OK);
    host_seal_page(self, from);
    return start_plan(self, plan, UINT64_MAX, true);
}

void host_end_move(host *self, uint32_t id, bool copied)
{
    host_sprite *sprite = &self->sprites[id];
    ag_layout_spot kept = copied ? sprite->going : sprite->at;
    retire(self, copied ? &sprite->at : &sprite->going);
    sprite->at = kept;
    sprite->going.block = 0;
    host_pin(self, id, sprite->pinned);
}

void host_commit(host *self)
{
    for (uint32_t id = 0; id < HOST_SPRITES; id++)
        if (self->sprites[id].going.block)
            host_end_move(self, id, true);
}

void host_next_frame(host *self)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->retired_count; i++) {
        host_retired retired = self->retired[i];
        if (retired.frame + self->config.held_frames > self->frame) {
            self->retired[kept++] = retired;
            continue;
        }
        ag_layout_free(self->layout, retired.spot.block);
        flip_cells(self, retired.spot, false);
    }
    self->retired_count = kept;
    self->frame++;
    for (uint32_t page = 0; page < HOST_PAGES; page++)
        if (self->pages[page].cells && !self->pages[page].blocks) {
            ag_layout_close_page(self->layout, page);
            free(self->pages[page].cells);
            self->pages[page].cells = NULL;
            self->open_pages--;
        }
}

size_t host_tick(host *self, uint64_t budget)
{
    size_t moves = host_plan_frame(self, budget);
    host_commit(self);
    host_next_frame(self);
    return moves;
}

uint32_t host_compact(host *self)
{
    for (uint32_t rounds = 0;; rounds++) {
        assert_in_range(rounds, 0, 200);
        while (self->retired_count)
            host_next_frame(self);
        if (!host_plan_thorough(self))
            return rounds;
        host_commit(self);
    }
}
