/* How the program gets a back end, and reads back what it holds. Pages are RGBA8 with one level.
 * One thread makes every call. */
#ifndef AG_CLI_BACKEND_BACKEND_H
#define AG_CLI_BACKEND_BACKEND_H

#include "atlasgate/backend.h"
#include "cli/common/failure.h"
#include "cli/common/image.h"

/* One read asks for at most this many bytes of pixels, or else for a single rectangle. */
#define READBACK_BYTES (16u << 20)

#define MISSING_PAGE "a snapshot shows page %u, which does not exist"

typedef struct readback {
    uint32_t page_index;
    ag_rect rect; /* not empty */
    /* Set by the read, and valid until the next call on the back end: */
    const uint8_t *pixels; /* the top left texel of `rect` */
    size_t stride;         /* bytes from one row to the next */
} readback;

/* Each kind makes this the first member of its own struct. */
typedef struct cli_backend cli_backend;
struct cli_backend {
    const ag_backend *seam; /* for ag_atlas_desc.backend */
    /* Takes every batch that the atlas has, runs it, waits for it, and reports it as finished,
     * along with those that a flush took. */
    bool (*finish)(cli_backend *backend, failure *why);
    /* Called after `finish` or `submit`, for rectangles that a held snapshot shows. `count` is not
     * 0. */
    bool (*read)(cli_backend *backend, readback *reads, size_t count, failure *why);
    /* Called once the atlas has been destroyed, or if none could be created. */
    void (*close)(cli_backend *backend);

    /* Both are NULL if the back end cannot report late. `submit` runs the batches that flushes
     * took. They stay unfinished until that fence or a later one is passed, or until `finish`. */
    bool (*submit)(cli_backend *backend, uint64_t *fence, failure *why);
    bool (*pass_fence)(cli_backend *backend, uint64_t fence, failure *why);
};

/* Each returns NULL and says what is missing if it cannot.
 * The GPU ones load their library when they are called, so the program starts without it. */
cli_backend *open_cpu_backend(const ag_allocator *allocator, failure *why);
cli_backend *open_queued_cpu_backend(const ag_allocator *allocator, failure *why);
cli_backend *open_d3d11_backend(const ag_allocator *allocator, failure *why);
cli_backend *open_vulkan_backend(const ag_allocator *allocator, failure *why);
cli_backend *open_gl_backend(const ag_allocator *allocator, failure *why);
cli_backend *open_sdl_gpu_backend(const ag_allocator *allocator, failure *why);

/* `name` is what --backend takes. With `reports_late`, "cpu" is the queued one. */
cli_backend *open_backend(const char *name, bool reports_late, const ag_allocator *allocator,
                          failure *why);

#endif
