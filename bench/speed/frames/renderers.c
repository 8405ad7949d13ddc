#include "frames/renderers.h"

#include "common/hosts.h"
#include "rivals/shelf.h"

enum { RING_BYTES = 64 << 20, MOST_PAGES = 1024 };

struct renderer {
    const workload *load;
    uint32_t frame;
    uint8_t *pixels, *ring;
    size_t ring_size, ring_used;

    host *host; /* NULL with a shelf */
    ag_sprite *sprites;
    uint32_t pages;

    shelf_atlas *shelf;
    pthread_mutex_t lock;
    shelf_place *places;
    uint32_t *removed, removed_count, freed_count;
    uint32_t removed_by[FRAMES_IN_FLIGHT]; /* the count at the end of each recent frame */
};

static uint8_t *take_staging(renderer *self, uint32_t width, uint32_t height)
{
    size_t bytes = ((size_t)width * height * self->load->texel_bytes + 15) / 16 * 16;
    if (bytes > self->ring_size - self->ring_used)
        self->ring_used = 0;
    uint8_t *taken = self->ring + self->ring_used;
    self->ring_used += bytes;
    return taken;
}

static void require_on_page(const workload *load, ag_rect at, const change *add)
{
    REQUIRE(at.width == add->width && at.height == add->height);
    REQUIRE(at.x + at.width < load->page_width && at.y + at.height < load->page_height);
}

static bool has_area(const change *add)
{
    return add->width && add->height;
}

/* ---- With an atlas ---- */

static void run_op(void *user, const ag_op *op)
{
    renderer *self = user;
    if (op->kind == AG_OP_UPLOAD)
        ag_op_write_pixels(op, 0, take_staging(self, op->region.width, op->region.height),
                           (size_t)op->region.width * self->load->texel_bytes);
    self->pages += op->kind == AG_OP_CREATE_PAGE;
    self->pages -= op->kind == AG_OP_DESTROY_PAGE;
}

static uint32_t play_with_atlas(renderer *self, const change *first, const change *end)
{
    ag_atlas *atlas = self->host->atlas;
    for (const change *next = first; next < end; next++) {
        ag_sprite *sprite = &self->sprites[next->sprite];
        ag_sprite_desc desc = {.struct_size = sizeof desc,
                               .width = next->width,
                               .height = next->height,
                               .pixels = self->pixels};
        ag_status status = next->adds ? ag_atlas_add(atlas, &desc, sprite, NULL)
                                      : ag_atlas_remove(atlas, *sprite, NULL);
        if (status == AG_QUEUE_FULL || status == AG_BACKLOG)
            refuse("frame %u is too much for the atlas's defaults: %s", self->frame,
                   ag_status_text(status));
        REQUIRE(status == AG_OK);
    }
    draw_frame(self->host);
    const ag_snapshot *snapshot = host_drawn(self->host);
    for (const change *next = first; next < end; next++) {
        if (!next->is_drawn || !has_area(next))
            continue;
        ag_location at;
        REQUIRE_THAT(ag_snapshot_lookup(snapshot, self->sprites[next->sprite], &at) == AG_OK,
                     "a sprite missed frame %u", self->frame);
        require_on_page(self->load, at.rect, next);
    }
    uint32_t pages = self->pages;
    end_frame(self->host);
    return pages;
}

/* ---- With a shelf ---- */

/* Inline, so that each size of texel gets its own code. */
static inline void stage_with_gutter(renderer *self, const change *add, size_t texel)
{
    size_t row_bytes = add->width * texel, stride = row_bytes + 2 * texel;
    uint8_t *top = take_staging(self, add->width + 2 * GUTTER, add->height + 2 * GUTTER);
    for (uint32_t y = 0; y < add->height + 2u * GUTTER; y++) {
        const uint8_t *from = self->pixels + (MIN(MAX(y, 1u), add->height) - 1) * row_bytes;
        uint8_t *to = top + y * stride;
        memcpy(to + texel, from, row_bytes);
        memcpy(to, from, texel);
        memcpy(to + stride - texel, from + row_bytes - texel, texel);
    }
}

static void change_shelf(renderer *self, const change *next)
{
    pthread_mutex_lock(&self->lock);
    if (next->adds)
        REQUIRE(shelf_allocate(self->shelf, next->width + 2 * GUTTER, next->height + 2 * GUTTER,
                               &self->places[next->sprite]));
    else
        self->removed[self->removed_count++] = next->sprite;
    pthread_mutex_unlock(&self->lock);
    if (next->adds && self->load->texel_bytes == 1)
        stage_with_gutter(self, next, 1);
    else if (next->adds)
        stage_with_gutter(self, next, 4);
}

/* What frame n removes was last drawn in frame n - 1, so it is free when that one's fence passes.
 */
static void free_what_is_not_drawn(renderer *self)
{
    pthread_mutex_lock(&self->lock);
    self->removed_by[self->frame % FRAMES_IN_FLIGHT] = self->removed_count;
    for (uint32_t due = self->removed_by[(self->frame + 1) % FRAMES_IN_FLIGHT];
         self->freed_count < due; self->freed_count++)
        shelf_free(self->shelf, self->places[self->removed[self->freed_count]]);
    pthread_mutex_unlock(&self->lock);
}

static uint32_t play_with_shelf(renderer *self, const change *first, const change *end)
{
    for (const change *next = first; next < end; next++)
        if (has_area(next))
            change_shelf(self, next);
    for (const change *next = first; next < end; next++) {
        if (!next->is_drawn || !has_area(next))
            continue;
        pthread_mutex_lock(&self->lock);
        shelf_place at = self->places[next->sprite];
        pthread_mutex_unlock(&self->lock);
        require_on_page(
            self->load,
            (ag_rect){at.x + GUTTER, at.y + GUTTER, at.width - 2 * GUTTER, at.height - 2 * GUTTER},
            next);
    }
    uint32_t pages = shelf_page_count(self->shelf);
    free_what_is_not_drawn(self);
    return pages;
}

/* ---- Either ---- */

renderer *renderer_create(renderer_kind kind, const workload *load)
{
    size_t largest_bytes = (size_t)load->largest_side * load->largest_side * load->texel_bytes;
    renderer *self = must_allocate(1, sizeof *self);
    *self = (renderer){.load = load,
                       .ring_size = MAX(largest_bytes + 16, (size_t)RING_BYTES),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    self->pixels = allocate_touched(largest_bytes, 1);
    self->ring = allocate_touched(self->ring_size, 1);
    if (kind == WITH_SHELF) {
        self->shelf = shelf_create(load->page_width, load->page_height, MOST_PAGES);
        self->places = allocate_touched(load->change_count, sizeof *self->places);
        self->removed = allocate_touched(load->change_count, sizeof *self->removed);
        return self;
    }
    self->sprites = allocate_touched(load->change_count, sizeof *self->sprites);
    self->host = start_renderer(
        kind == WITH_THREADS, (mock_desc){.on_op = run_op, .user = self},
        (ag_atlas_desc){.flags = kind == WITHOUT_COMPACTION ? AG_ATLAS_NO_COMPACTION : 0,
                        .format = load->texel_bytes == 1 ? AG_FORMAT_R8 : AG_FORMAT_RGBA8,
                        .page_width = load->page_width,
                        .page_height = load->page_height,
                        .max_pages = MOST_PAGES});
    return self;
}

void renderer_destroy(renderer *self)
{
    if (self->host)
        host_destroy(self->host);
    else
        shelf_destroy(self->shelf);
    free(self->sprites);
    free(self->places);
    free(self->removed);
    free(self->pixels);
    free(self->ring);
    free(self);
}

uint32_t renderer_play_frame(renderer *self)
{
    const change *first = self->load->changes + self->load->frame_starts[self->frame];
    const change *end = self->load->changes + self->load->frame_starts[self->frame + 1];
    uint32_t pages = (self->host ? play_with_atlas : play_with_shelf)(self, first, end);
    self->frame++;
    return pages;
}
