/* The public calls. */
#include "backend/sdl_gpu/driver.h"

#include "base/desc.h"

#include <string.h>

static const ag_gpu_driver driver = {
    .backend_flags = AG_BACKEND_IMPORTS | AG_BACKEND_IN_ORDER,
    .check = ag_sdl_gpu_check,
    .create_texture = ag_sdl_gpu_create_texture,
    .destroy_texture = ag_sdl_gpu_destroy_texture,
    .create_buffer = ag_sdl_gpu_create_buffer,
    .destroy_buffer = ag_sdl_gpu_destroy_buffer,
    .transfer = ag_sdl_gpu_transfer,
    .fence = ag_sdl_gpu_fence,
    .test_fence = ag_sdl_gpu_test_fence,
    .drop_fence = ag_sdl_gpu_drop_fence,
};

/* Returns the name of one that is missing, or NULL. */
static const char *load_functions(const ag_sdl_gpu_desc *desc, ag_sdl_functions *call)
{
#define LOAD(name, ...)                                                                            \
    call->name = (ag_sdl_##name)desc->get_proc_address(desc->user, "SDL_" #name);                  \
    if (!call->name)                                                                               \
        return "SDL_" #name;
    AG_SDL_FUNCTIONS(LOAD)
#undef LOAD
    return NULL;
}

/* On Direct3D 12, SDL makes a buffer for each upload that is not aligned so, and drops the upload
 * if it cannot. On Metal it ignores the stride, so there rows must be tightly packed. */
static ag_gpu_alignment alignment_for(const char *sdl_driver)
{
    bool is_direct3d = sdl_driver && strcmp(sdl_driver, "direct3d12") == 0;
    return is_direct3d ? (ag_gpu_alignment){.stride = 256, .offset = 512} : (ag_gpu_alignment){0};
}

static const char *problem_with(const ag_sdl_gpu_desc *desc)
{
    if (desc->flags & ~(AG_SDL_GPU_ARRAY | AG_SDL_GPU_NO_SCRATCH))
        return "has an unknown flag";
    if (desc->reserved)
        return "has a reserved member that is not 0";
    if (!desc->device)
        return "needs a device";
    if (!desc->get_proc_address)
        return "needs get_proc_address, such as ag_sdl_gpu_find_linked";
    if (!desc->create_texture != !desc->destroy_texture)
        return "needs both create_texture and destroy_texture, or neither";
    return NULL;
}

ag_status ag_sdl_gpu_create(const ag_sdl_gpu_desc *desc, ag_sdl_gpu **sdl)
{
    ag_sdl_gpu_desc known;
    bool is_readable = ag_desc_read(&known, sizeof known, desc);
    ag_gpu_options options = {
        .driver = &driver,
        .allocator = known.allocator,
        .logger = ag_logger_from(known.logger),
        .staging_bytes = known.staging_bytes,
        .copy_mode =
            known.flags & AG_SDL_GPU_NO_SCRATCH ? AG_COPY_BETWEEN_PAGES : AG_COPY_THROUGH_SCRATCH,
        .layered = known.flags & AG_SDL_GPU_ARRAY,
    };
    if (!sdl)
        return AG_REFUSE(&options.logger, AG_BAD_ARGUMENT, "there is nowhere to put the helper");
    *sdl = NULL;
    const char *problem = is_readable ? problem_with(&known) : "has a bad struct_size";
    if (problem)
        return AG_REFUSE(&options.logger, AG_BAD_ARGUMENT, "ag_sdl_gpu_desc %s", problem);

    ag_sdl_functions call;
    const char *missing = load_functions(&known, &call);
    if (missing)
        return AG_REFUSE(&options.logger, AG_UNSUPPORTED, "%s is missing: is this SDL 3?", missing);
    options.alignment = alignment_for(call.GetGPUDeviceDriver(known.device));

    void *made;
    ag_status status = ag_gpu_create(&options, sizeof **sdl, &made);
    if (status != AG_OK)
        return status;
    *sdl = made;
    (*sdl)->desc = known;
    (*sdl)->call = call;
    (*sdl)->gpu.can_record = true;
    return AG_OK;
}

ag_status ag_sdl_gpu_destroy(ag_sdl_gpu *sdl)
{
    if (!sdl)
        return AG_OK;
    ag_status status = ag_gpu_check_detached(&sdl->gpu);
    if (status == AG_OK)
        ag_free_with_heap(sdl, sizeof *sdl);
    return status;
}

const ag_backend *ag_sdl_gpu_backend(ag_sdl_gpu *sdl)
{
    return &sdl->gpu.backend;
}

ag_status ag_sdl_gpu_poll(ag_sdl_gpu *sdl)
{
    return sdl ? ag_gpu_poll(&sdl->gpu) : AG_BAD_ARGUMENT;
}

void ag_sdl_gpu_device_lost(ag_sdl_gpu *sdl)
{
    ag_gpu_lose(&sdl->gpu);
}

ag_sdl_gpu_page ag_sdl_gpu_get_page(const ag_sdl_gpu *sdl, uint32_t page_index)
{
    ag_gpu_page page = ag_gpu_describe_page(&sdl->gpu, page_index);
    return (ag_sdl_gpu_page){page.texture, page.layer, page.id};
}
