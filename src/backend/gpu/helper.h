/* What the GPU helpers share: being a back end, the pages' lifetimes, staging, and the batches in
 * flight. Each supplies a driver, which does nothing but call its API.
 *
 * A batch is reported ordered as soon as it is recorded, and finished once its fence has passed.
 * Until then it keeps its staging, and the page that it destroys. Fences pass in order. */
#ifndef AG_BACKEND_GPU_HELPER_H
#define AG_BACKEND_GPU_HELPER_H

#include "atlasgate/backend.h"
#include "backend/gpu/ring.h"
#include "base/heap.h"
#include "base/list.h"
#include "base/log.h"

typedef struct ag_gpu ag_gpu;

typedef union ag_gpu_fence {
    uint64_t value;
    void *object;
} ag_gpu_fence;

typedef struct ag_gpu_page {
    ag_link link;
    uint32_t id, layer;
    void *texture; /* the driver's; pages of an array all have the same one */
} ag_gpu_page;

/* `layers` is 0 for a texture that is not an array. */
typedef struct ag_gpu_extent {
    uint32_t width, height, layers;
} ag_gpu_extent;

/* A place in one of the driver's buffers. */
typedef struct ag_gpu_staging {
    void *buffer;
    size_t offset, bytes;
} ag_gpu_staging;

/* What the stride and the offset of each upload are multiples of: powers of two, or 0 for tightly
 * packed rows at the offsets that any format needs. */
typedef struct ag_gpu_alignment {
    uint32_t stride, offset;
} ag_gpu_alignment;

/* One level of an upload or a copy, or one copy of an import, as the driver is handed it. */
typedef struct ag_gpu_transfer {
    const ag_op *op;
    const ag_gpu_page *to, *from; /* `from` is NULL but for a copy */
    uint64_t host_texture;        /* 0 but for an import */
    ag_rect region, source;       /* at this level */
    uint32_t level;
    uint32_t stage;               /* how many barriers of its batch come before it */
    size_t offset, stride, bytes; /* of an upload, from the start of its batch's staging */
} ag_gpu_transfer;

/* A function that fails logs why. */
typedef struct ag_gpu_driver {
    /* Can the device have the pages of `gpu->spec`? */
    ag_status (*check)(ag_gpu *gpu);
    /* Textures are made, and batches run, only between these two. Both may be NULL. */
    void (*enter)(ag_gpu *gpu);
    void (*leave)(ag_gpu *gpu);

    void *(*create_texture)(ag_gpu *gpu, ag_gpu_extent extent);
    /* Records what a texture needs before its first use; again if that was dropped. May be NULL. */
    void (*prepare_texture)(ag_gpu *gpu, void *texture);
    void (*destroy_texture)(ag_gpu *gpu, void *texture);
    void *(*create_buffer)(ag_gpu *gpu, size_t bytes);
    void (*destroy_buffer)(ag_gpu *gpu, void *buffer);

    /* Calls ag_gpu_write_uploads() if there is staging, and records the transfers, which are sorted
     * by stage and texture. If it fails it has recorded nothing. */
    bool (*transfer)(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                     ag_gpu_staging staging);

    ag_gpu_fence (*fence)(ag_gpu *gpu);
    /* AG_OK once it has passed, AG_PENDING or AG_DEVICE_LOST. */
    ag_status (*test_fence)(ag_gpu *gpu, ag_gpu_fence fence);
    void (*drop_fence)(ag_gpu *gpu, ag_gpu_fence fence); /* may be NULL */
    uint32_t backend_flags; /* AG_BACKEND_IMPORTS and AG_BACKEND_IN_ORDER, if they hold */
} ag_gpu_driver;

/* The first member of each helper. */
struct ag_gpu {
    ag_heap heap;
    const ag_gpu_driver *driver;
    ag_logger logger;
    ag_backend backend;
    ag_gpu_alignment alignment;
    bool layered;
    bool can_record;
    bool lost;
    bool ring_is_full; /* so no batch is taken until one ends */
    bool is_behind;    /* the ring filled, and the batches have not run out since */

    /* While it is attached: */
    ag_atlas *atlas;
    ag_page_spec spec;
    void *array;         /* the texture, if `layered` */
    ag_link pages;       /* those that are closed but still in use as well */
    ag_gpu_page **slots; /* the open pages by index, and then the scratch page */
    void *ring_buffer;
    ag_ring ring;
    ag_link in_flight;     /* oldest first */
    ag_link spare_records; /* so that recording dropped work again cannot run out of memory */
    ag_gpu_transfer *transfers;
    size_t transfer_capacity;
};

/* ---- helper.c ---- */

typedef struct ag_gpu_options {
    const ag_gpu_driver *driver;
    const ag_allocator *allocator;
    ag_logger logger;
    uint32_t staging_bytes;
    ag_copy_mode copy_mode;
    bool layered;
    ag_gpu_alignment alignment;
} ag_gpu_options;

/* Makes a zeroed helper of `size` bytes. */
ag_status ag_gpu_create(const ag_gpu_options *options, size_t size, void **helper);
/* AG_BUSY while it is attached. Otherwise free it with ag_free_with_heap(). */
ag_status ag_gpu_check_detached(const ag_gpu *gpu);
const char *ag_gpu_format_name(const ag_page_spec *spec, char name[static 32]);
/* Refuses pages that are past the device's limits. */
ag_status ag_gpu_check_extent(const ag_gpu *gpu, ag_gpu_extent limit);

/* ---- pages.c ---- */

bool ag_gpu_open_page(ag_gpu *gpu, ag_page page);
/* Returns the page, for ag_gpu_free_page() once the GPU is done with it, or NULL. */
ag_gpu_page *ag_gpu_close_page(ag_gpu *gpu, ag_page page);
void ag_gpu_free_page(ag_gpu *gpu, ag_gpu_page *page);
/* Undoes the opening or closing of a scratch page: `earlier` is the one before that, or NULL. */
void ag_gpu_put_back_scratch(ag_gpu *gpu, ag_gpu_page *earlier);
/* NULL unless that very page is open. */
const ag_gpu_page *ag_gpu_find_page(const ag_gpu *gpu, ag_page page);
/* For the host: any index will do. */
ag_gpu_page ag_gpu_describe_page(const ag_gpu *gpu, uint32_t index);

/* ---- batches.c ---- */

/* Records every batch that it can. */
void ag_gpu_record(ag_gpu *gpu);
ag_status ag_gpu_poll(ag_gpu *gpu);
/* For fences that are values: cancels the batches with `value` or higher. */
void ag_gpu_cancel(ag_gpu *gpu, uint64_t value);
void ag_gpu_lose(ag_gpu *gpu);
/* The fence of the newest batch in flight, or NULL. */
const ag_gpu_fence *ag_gpu_newest_fence(const ag_gpu *gpu);
void ag_gpu_free_records(ag_gpu *gpu);
/* `mapped` is the start of the batch's staging. */
void ag_gpu_write_uploads(const ag_gpu_transfer *transfers, size_t count, void *mapped);

#endif
