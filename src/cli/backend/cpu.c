#include "atlasgate/cpu.h"
#include "cli/backend/backend.h"

#include <stdlib.h>

typedef struct cpu_backend {
    cli_backend base;
    ag_cpu *cpu;
} cpu_backend;

/* The back end is concurrent, so the atlas has drained it already. */
static bool finish(cli_backend *backend, failure *why)
{
    (void)backend;
    (void)why;
    return true;
}

/* Changes nothing, so unlike the GPU ones it may be called on any thread. */
static bool read_in_place(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    const ag_cpu *cpu = ((cpu_backend *)backend)->cpu;
    for (readback *read = reads; read < reads + count; read++) {
        const uint8_t *page = ag_cpu_page_pixels(cpu, read->page_index, 0, &read->stride);
        if (!page)
            return FAIL(why, MISSING_PAGE, read->page_index);
        read->pixels = page + read->rect.y * read->stride + (size_t)read->rect.x * TEXEL_BYTES;
    }
    return true;
}

static void close_backend(cli_backend *backend)
{
    ag_cpu_destroy(((cpu_backend *)backend)->cpu);
    free(backend);
}

cli_backend *open_cpu_backend(const ag_allocator *allocator, failure *why)
{
    cpu_backend *self = malloc(sizeof *self);
    ag_status status = self ? ag_cpu_create(allocator, &self->cpu) : AG_OUT_OF_MEMORY;
    if (status != AG_OK) {
        describe_failure(why, "cannot create the CPU back end: %s", ag_status_text(status));
        free(self);
        return NULL;
    }
    self->base =
        (cli_backend){ag_cpu_backend(self->cpu), finish, read_in_place, close_backend, NULL, NULL};
    return &self->base;
}
