#include "faulty_backend.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct faulty_backend {
    cli_backend base;
    ag_backend seam;
    fault flaw;
    ag_atlas *atlas;
    pthread_mutex_t draining; /* keeps batches in order */
    image pages[AG_MAX_PAGES];
} faulty_backend;

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    (void)spec;
    ((faulty_backend *)user)->atlas = atlas;
    return AG_OK;
}

static void copy(faulty_backend *self, const ag_op *op)
{
    size_t bytes = (size_t)op->region.width * TEXEL_BYTES;
    for (uint32_t y = 0; y < op->region.height; y++) {
        uint8_t *from =
            image_texel(&self->pages[op->source_page.index], op->source.x, op->source.y + y);
        memcpy(image_texel(&self->pages[op->page.index], op->region.x, op->region.y + y), from,
               bytes);
        if (self->flaw == FAULT_WIPE_SOURCES)
            memset(from, 0, bytes);
    }
}

static void run_op(faulty_backend *self, const ag_op *op)
{
    image *page = &self->pages[op->page.index];
    if (op->kind == AG_OP_CREATE_PAGE) {
        free(page->pixels);
        if (!create_image(page, op->page.width, op->page.height))
            abort();
    } else if (op->kind == AG_OP_UPLOAD && self->flaw != FAULT_SKIP_UPLOADS) {
        ag_op_write_pixels(op, 0, image_texel(page, op->region.x, op->region.y),
                           (size_t)page->width * TEXEL_BYTES);
    } else if (op->kind == AG_OP_COPY && self->flaw != FAULT_SKIP_COPIES) {
        copy(self, op);
    }
}

static void drain(void *user)
{
    faulty_backend *self = user;
    pthread_mutex_lock(&self->draining);
    for (ag_batch batch; ag_atlas_take_batch(self->atlas, &batch);) {
        for (size_t i = 0; i < batch.op_count; i++)
            run_op(self, &batch.ops[i]);
        ag_atlas_report(self->atlas, batch.id,
                        self->flaw == FAULT_FAIL_BATCHES ? AG_REPORT_FAILED : AG_REPORT_FINISHED);
    }
    pthread_mutex_unlock(&self->draining);
}

static bool finish(cli_backend *backend, failure *why)
{
    (void)why;
    drain(backend);
    return true;
}

static bool read_pages(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    (void)why;
    for (size_t i = 0; i < count; i++) {
        const image *page = &((faulty_backend *)backend)->pages[reads[i].page_index];
        reads[i].pixels = image_texel(page, reads[i].rect.x, reads[i].rect.y);
        reads[i].stride = (size_t)page->width * TEXEL_BYTES;
    }
    return true;
}

static void close_backend(cli_backend *backend)
{
    faulty_backend *self = (faulty_backend *)backend;
    for (size_t i = 0; i < AG_MAX_PAGES; i++)
        free(self->pages[i].pixels);
    pthread_mutex_destroy(&self->draining);
    free(self);
}

cli_backend *open_faulty_backend(fault flaw)
{
    faulty_backend *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->base = (cli_backend){&self->seam, finish, read_pages, close_backend, NULL, NULL};
    self->seam = (ag_backend){.struct_size = sizeof self->seam,
                              .flags = AG_BACKEND_CONCURRENT,
                              .user = self,
                              .attach = attach,
                              .drain = drain};
    self->flaw = flaw;
    pthread_mutex_init(&self->draining, NULL);
    return &self->base;
}
