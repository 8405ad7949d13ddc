#include "faulty_backend.h"

#include "support/mock_gpu.h"
#include "support/require.h"

typedef struct faulty_backend {
    cli_backend base;
    fault flaw;
    mock_gpu *mock;
} faulty_backend;

static void drain(void *user)
{
    faulty_backend *self = user;
    for (mock_batch batch; mock_take_one(self->mock, &batch);) {
        if (!(self->flaw == FAULT_SKIP_COPIES && batch.copies) &&
            !(self->flaw == FAULT_SKIP_UPLOADS && batch.uploads))
            mock_run_unlocked(self->mock, batch.id, false);
        for (size_t i = 0; self->flaw == FAULT_WIPE_SOURCES && i < batch.copies; i++) {
            page_view source = mock_page(self->mock, batch.ops[i].source_page.id);
            page_spoil(&source, batch.ops[i].source);
        }
        mock_report_unlocked(self->mock, batch.id,
                             self->flaw == FAULT_FAIL_BATCHES ? AG_REPORT_FAILED
                                                              : AG_REPORT_FINISHED);
    }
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
        page_view page =
            mock_page_unlocked(((faulty_backend *)backend)->mock, reads[i].page_index, 0);
        reads[i].stride = page.strides[0];
        reads[i].pixels =
            page.pixels[0] + reads[i].rect.y * page.strides[0] + reads[i].rect.x * TEXEL_BYTES;
    }
    return true;
}

static void close_backend(cli_backend *backend)
{
    mock_destroy(((faulty_backend *)backend)->mock);
    free(backend);
}

cli_backend *open_faulty_backend(fault flaw)
{
    faulty_backend *self = must_allocate(1, sizeof *self);
    self->flaw = flaw;
    self->mock = mock_create(&(mock_desc){.own_drain = drain, .user = self, .concurrent = true});
    self->base =
        (cli_backend){mock_seam(self->mock), finish, read_pages, close_backend, NULL, NULL};
    return &self->base;
}
