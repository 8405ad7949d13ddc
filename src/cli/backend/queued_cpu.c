/* Pages in memory, behind a queue like a GPU's: a batch is ordered when it is taken, and finished
 * when its fence is passed. The library's CPU back end cannot be that late. */
#include "cli/backend/backend.h"

#include <stdlib.h>
#include <string.h>

typedef struct queued_cpu {
    cli_backend base;
    ag_backend seam;
    const ag_allocator *allocator;
    ag_atlas *atlas;
    image pages[AG_MAX_PAGES];
    /* The ids of the unfinished batches, oldest first. A fence is a count of batches taken. */
    uint64_t *unfinished;
    size_t count, capacity;
    uint64_t finished;
} queued_cpu;

static void free_page(const queued_cpu *self, image *page)
{
    if (page->pixels)
        self->allocator->release(self->allocator->user, page->pixels,
                                 image_area(page) * TEXEL_BYTES);
    *page = (image){0};
}

static bool run_op(queued_cpu *self, const ag_op *op)
{
    if (op->kind == AG_OP_BARRIER)
        return true;
    image *page = &self->pages[op->page.index];
    if (op->kind == AG_OP_DESTROY_PAGE) {
        free_page(self, page);
        return true;
    }
    if (op->kind == AG_OP_CREATE_PAGE) {
        *page = (image){op->page.width, op->page.height, NULL};
        page->pixels = self->allocator->allocate(self->allocator->user,
                                                 image_area(page) * TEXEL_BYTES, TEXEL_BYTES);
        return page->pixels;
    }
    if (!page->pixels)
        return false;
    ag_rect to = op->region;
    if (op->kind == AG_OP_UPLOAD) {
        ag_op_write_pixels(op, 0, image_texel(page, to.x, to.y), (size_t)page->width * TEXEL_BYTES);
        return true;
    }
    const image *source = &self->pages[op->source_page.index];
    for (uint32_t y = 0; source->pixels && y < to.height; y++)
        memcpy(image_texel(page, to.x, to.y + y),
               image_texel(source, op->source.x, op->source.y + y), (size_t)to.width * TEXEL_BYTES);
    return source->pixels;
}

static bool has_room_for_batch(queued_cpu *self)
{
    if (self->count < self->capacity)
        return true;
    size_t capacity = 2 * self->capacity + 64;
    uint64_t *larger = realloc(self->unfinished, capacity * sizeof *larger);
    if (!larger)
        return false;
    self->unfinished = larger;
    self->capacity = capacity;
    return true;
}

static void drain(void *user)
{
    queued_cpu *self = user;
    for (ag_batch batch; ag_atlas_take_batch(self->atlas, &batch);) {
        bool ok = has_room_for_batch(self);
        for (size_t i = 0; ok && i < batch.op_count; i++)
            ok = run_op(self, &batch.ops[i]);
        if (ok)
            self->unfinished[self->count++] = batch.id;
        ag_atlas_report(self->atlas, batch.id, ok ? AG_REPORT_ORDERED : AG_REPORT_FAILED);
    }
}

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    (void)spec;
    ((queued_cpu *)user)->atlas = atlas;
    return AG_OK;
}

static bool submit(cli_backend *backend, uint64_t *fence, failure *why)
{
    (void)why;
    const queued_cpu *self = (queued_cpu *)backend;
    *fence = self->finished + self->count;
    return true;
}

static bool pass_fence(cli_backend *backend, uint64_t fence, failure *why)
{
    (void)why;
    queued_cpu *self = (queued_cpu *)backend;
    if (fence <= self->finished)
        return true;
    size_t passed = (size_t)(fence - self->finished);
    for (size_t i = 0; i < passed; i++)
        ag_atlas_report(self->atlas, self->unfinished[i], AG_REPORT_FINISHED);
    self->finished = fence;
    self->count -= passed;
    memmove(self->unfinished, self->unfinished + passed, self->count * sizeof *self->unfinished);
    return true;
}

static bool finish(cli_backend *backend, failure *why)
{
    uint64_t fence;
    drain(backend);
    return submit(backend, &fence, why) && pass_fence(backend, fence, why);
}

static bool read_in_place(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    for (readback *read = reads; read < reads + count; read++) {
        const image *page = &((queued_cpu *)backend)->pages[read->page_index];
        if (!page->pixels)
            return FAIL(why, MISSING_PAGE, read->page_index);
        read->pixels = image_texel(page, read->rect.x, read->rect.y);
        read->stride = (size_t)page->width * TEXEL_BYTES;
    }
    return true;
}

static void close_backend(cli_backend *backend)
{
    queued_cpu *self = (queued_cpu *)backend;
    for (size_t i = 0; i < AG_MAX_PAGES; i++)
        free_page(self, &self->pages[i]);
    free(self->unfinished);
    free(self);
}

cli_backend *open_queued_cpu_backend(const ag_allocator *allocator, failure *why)
{
    queued_cpu *self = calloc(1, sizeof *self);
    if (!self) {
        describe_failure(why, "no memory for the CPU back end");
        return NULL;
    }
    self->allocator = allocator;
    self->seam = (ag_backend){
        .struct_size = sizeof self->seam, .user = self, .attach = attach, .drain = drain};
    self->base =
        (cli_backend){&self->seam, finish, read_in_place, close_backend, submit, pass_fence};
    return &self->base;
}
