/* A helper's life: creation, and attaching to an atlas. */
#include "backend/gpu/helper.h"

#include "base/geometry.h"

#include <stdio.h>

enum {
    DEFAULT_STAGING_BYTES = 16 << 20,
    /* Large batches need few barriers and fences, but several must fit in the ring at once. */
    BATCHES_PER_RING = 4,
    /* A multiple of all other blocks. */
    LARGEST_BLOCK_BYTES = 16,
};

static size_t slot_bytes(const ag_gpu *gpu)
{
    return (gpu->spec.max_pages + (size_t)1) * sizeof *gpu->slots;
}

static void detach(void *user)
{
    ag_gpu *gpu = user;
    ag_gpu_free_records(gpu);
    AG_EACH_LINK(link, &gpu->pages)
        ag_gpu_free_page(gpu, AG_CONTAINER(link, ag_gpu_page, link));
    if (gpu->array)
        gpu->driver->destroy_texture(gpu, gpu->array);
    if (gpu->ring_buffer)
        gpu->driver->destroy_buffer(gpu, gpu->ring_buffer);
    ag_free(&gpu->heap, gpu->slots, slot_bytes(gpu));
    ag_free(&gpu->heap, gpu->transfers, gpu->transfer_capacity * sizeof *gpu->transfers);
    gpu->atlas = NULL;
    gpu->array = gpu->ring_buffer = NULL;
    gpu->slots = NULL;
    gpu->transfers = NULL;
    gpu->transfer_capacity = 0;
}

static bool create_objects(ag_gpu *gpu)
{
    const ag_page_spec *spec = &gpu->spec;
    gpu->slots = ag_alloc_zeroed(&gpu->heap, slot_bytes(gpu));
    if (!gpu->slots)
        return false;
    if (gpu->driver->enter)
        gpu->driver->enter(gpu);
    gpu->ring_buffer = gpu->driver->create_buffer(gpu, gpu->ring.size);
    if (gpu->ring_buffer && gpu->layered)
        gpu->array = gpu->driver->create_texture(
            gpu, (ag_gpu_extent){spec->width, spec->height, spec->max_pages});
    if (gpu->driver->leave)
        gpu->driver->leave(gpu);
    return gpu->layered ? gpu->array != NULL : gpu->ring_buffer != NULL;
}

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    ag_gpu *gpu = user;
    ag_status status = ag_gpu_check_detached(gpu);
    if (status != AG_OK)
        return status;
    if (gpu->layered && (spec->flags & AG_PAGES_VARY_SIZE))
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED,
                         "a page that grows cannot be a layer of an array");
    gpu->spec = *spec;
    gpu->lost = gpu->ring_is_full = gpu->is_behind = false;
    gpu->ring.used = 0;
    status = gpu->driver->check(gpu);
    if (status != AG_OK)
        return status;
    if (!create_objects(gpu)) {
        detach(gpu);
        return AG_OUT_OF_MEMORY;
    }
    gpu->atlas = atlas;
    return AG_OK;
}

static void drain(void *user)
{
    (void)ag_gpu_poll(user);
    ag_gpu_record(user);
}

ag_status ag_gpu_create(const ag_gpu_options *options, size_t size, void **helper)
{
    if ((uint32_t)options->copy_mode > AG_COPY_BETWEEN_PAGES)
        return AG_REFUSE(&options->logger, AG_BAD_ARGUMENT, "there is no copy mode %u",
                         (unsigned)options->copy_mode);
    ag_status status = ag_alloc_with_heap(options->allocator, size, helper);
    if (status != AG_OK)
        return AG_REFUSE(&options->logger, status, "the allocator failed, or lacks a function");
    ag_gpu *gpu = *helper;
    gpu->driver = options->driver;
    gpu->logger = options->logger;
    gpu->layered = options->layered;
    gpu->alignment.stride = AG_OR(options->alignment.stride, 1);
    gpu->alignment.offset = AG_MAX(options->alignment.offset, LARGEST_BLOCK_BYTES);
    gpu->ring.size = AG_OR(options->staging_bytes, DEFAULT_STAGING_BYTES);
    gpu->backend = (ag_backend){
        .struct_size = sizeof gpu->backend,
        .flags = options->driver->backend_flags,
        .copy_mode = options->copy_mode,
        .batch_bytes = (uint32_t)AG_MAX(gpu->ring.size / BATCHES_PER_RING, 1),
        .user = gpu,
        .attach = attach,
        .drain = drain,
        .detach = detach,
    };
    ag_list_init(&gpu->pages);
    ag_list_init(&gpu->in_flight);
    ag_list_init(&gpu->spare_records);
    return AG_OK;
}

ag_status ag_gpu_check_detached(const ag_gpu *gpu)
{
    return gpu->atlas ? AG_REFUSE(&gpu->logger, AG_BUSY, "an atlas is using this back end") : AG_OK;
}

const char *ag_gpu_format_name(const ag_page_spec *spec, char name[static 32])
{
    static const char *const names[] = {
        "RGBA8",     "BGRA8",      "R8",       "RG8",      "RGBA16F",  "BC1",
        "BC2",       "BC3",        "BC4",      "BC5",      "BC6H",     "BC7",
        "ETC2_RGB8", "ETC2_RGBA8", "ASTC_4X4", "ASTC_5X5", "ASTC_6X6", "ASTC_8X8",
    };
    bool known = (size_t)spec->format < sizeof names / sizeof *names;
    (void)snprintf(name, 32, "%s%s", spec->flags & AG_PAGES_SRGB ? "sRGB " : "",
                   known ? names[spec->format] : "this format");
    return name;
}

ag_status ag_gpu_check_extent(const ag_gpu *gpu, ag_gpu_extent limit)
{
    const ag_page_spec *spec = &gpu->spec;
    if (spec->width > limit.width || spec->height > limit.height)
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED,
                         "pages of %ux%u are too large: the device allows %ux%u", spec->width,
                         spec->height, limit.width, limit.height);
    if (gpu->layered && spec->max_pages > limit.layers)
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED,
                         "max_pages is %u, but the device allows %u layers in an array",
                         spec->max_pages, limit.layers);
    return AG_OK;
}
