/* The baseline: stb_rect_pack as Dear ImGui uses it. Append until nothing fits; then stop and
 * pack everything again. It has no budget, and its second set of pages is not counted. */
#include "packer.h"

#include "atlasgate/base.h"

#include <stdlib.h>

#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

typedef struct skyline {
    stbrp_context context;
    stbrp_node nodes[];
} skyline;

typedef struct position {
    uint32_t page, x, y;
    uint32_t live_index; /* from 1; 0 if the sprite has no place */
} position;

typedef struct repacker {
    const workload *load;
    rules given;
    tally *counts;
    position *positions;
    uint32_t *live, live_count;
    stbrp_rect *rects;
    uint32_t *rect_pages;
    uint32_t page_sprites[AG_MAX_PAGES], page_end; /* a page without sprites is closed */
    /* A repack builds in the spare pages, so that one that fails changes nothing. */
    skyline **pages, **spare;
} repacker;

static void *create(const workload *load, const rules *given, tally *counts)
{
    repacker *self = must_allocate(1, sizeof *self);
    *self = (repacker){
        .load = load,
        .given = *given,
        .counts = counts,
        .positions = must_allocate(load->sprite_count, sizeof *self->positions),
        .live = must_allocate(load->sprite_count, sizeof *self->live),
        .rects = must_allocate(load->sprite_count, sizeof *self->rects),
        .rect_pages = must_allocate(load->sprite_count, sizeof *self->rect_pages),
        .pages = must_allocate(AG_MAX_PAGES, sizeof *self->pages),
        .spare = must_allocate(AG_MAX_PAGES, sizeof *self->spare),
    };
    return self;
}

static void destroy(void *opaque)
{
    repacker *self = opaque;
    for (uint32_t page = 0; page < AG_MAX_PAGES; page++) {
        free(self->pages[page]);
        free(self->spare[page]);
    }
    void *owned[] = {self->positions, self->live,  self->rects, self->rect_pages,
                     self->pages,     self->spare, self};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
}

static stbrp_context *clear_page(const repacker *self, skyline **page)
{
    int width = (int)self->given.page_width;
    if (!*page)
        *page = must_allocate(1, sizeof **page + (size_t)width * sizeof(stbrp_node));
    stbrp_init_target(&(*page)->context, width, (int)self->given.page_height, (*page)->nodes,
                      width);
    return &(*page)->context;
}

static stbrp_rect rect_of(const repacker *self, uint32_t sprite)
{
    sprite_size size = self->load->sizes[sprite];
    return (stbrp_rect){.id = (int)sprite, .w = size.width, .h = size.height};
}

static void leave_page(repacker *self, uint32_t page)
{
    self->counts->pages -= --self->page_sprites[page] == 0;
}

static void record(repacker *self, const stbrp_rect *rect, uint32_t page)
{
    position *old = &self->positions[rect->id];
    position new = {page, (uint32_t)rect->x, (uint32_t)rect->y, old->live_index};
    if (!old->live_index) {
        self->live[self->live_count++] = (uint32_t)rect->id;
        new.live_index = self->live_count;
    } else if (old->page != new.page || old->x != new.x || old->y != new.y) {
        self->counts->moved_area += (uint64_t)rect->w * (uint64_t)rect->h;
    }
    if (old->live_index)
        leave_page(self, old->page);
    self->counts->pages += self->page_sprites[page]++ == 0;
    *old = new;
}

static bool append(repacker *self, uint32_t sprite)
{
    for (uint32_t page = 0; page < self->page_end; page++) {
        stbrp_rect rect = rect_of(self, sprite);
        if (self->page_sprites[page] && stbrp_pack_rects(&self->pages[page]->context, &rect, 1)) {
            record(self, &rect, page);
            return true;
        }
    }
    return false;
}

/* Packs all that is live together with the sprites from `first` to `end`. */
static bool repack(repacker *self, uint32_t first, uint32_t end)
{
    uint32_t count = 0, packed = 0, pages = 0;
    for (uint32_t i = 0; i < self->live_count; i++)
        self->rects[count++] = rect_of(self, self->live[i]);
    for (uint32_t sprite = first; sprite < end; sprite++)
        self->rects[count++] = rect_of(self, sprite);
    for (; packed < count; pages++) {
        if (pages == self->given.max_pages)
            return false;
        stbrp_pack_rects(clear_page(self, &self->spare[pages]), self->rects + packed,
                         (int)(count - packed));
        for (uint32_t i = packed; i < count; i++) {
            stbrp_rect rect = self->rects[i];
            if (!rect.was_packed)
                continue;
            self->rects[i] = self->rects[packed];
            self->rect_pages[packed] = pages;
            self->rects[packed++] = rect;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        record(self, &self->rects[i], self->rect_pages[i]);
    skyline **old = self->pages;
    self->pages = self->spare;
    self->spare = old;
    self->page_end = pages;
    return true;
}

static void add_all(repacker *self, uint32_t first, uint32_t end)
{
    for (uint32_t sprite = first; sprite < end; sprite++) {
        if (append(self, sprite))
            continue;
        /* Without a cap one repack takes the rest of the frame too; at a cap it may fail. */
        if (self->given.max_pages == AG_MAX_PAGES && repack(self, sprite, end))
            return;
        if (!repack(self, sprite, sprite + 1))
            self->counts->refused_area += size_area(self->load->sizes[sprite]);
    }
}

static void remove_sprite(repacker *self, uint32_t sprite)
{
    uint32_t index = self->positions[sprite].live_index;
    if (!index)
        return;
    uint32_t last = self->live[--self->live_count];
    self->live[index - 1] = last;
    self->positions[last].live_index = index;
    self->positions[sprite].live_index = 0;
    leave_page(self, self->positions[sprite].page);
}

static void play_frame(void *opaque, const frame_work *work)
{
    repacker *self = opaque;
    add_all(self, work->first_add, work->adds_end);
    for (uint32_t i = 0; i < work->remove_count; i++)
        remove_sprite(self, work->removes[i]);
}

const packer repack_packer = {create, play_frame, destroy};
