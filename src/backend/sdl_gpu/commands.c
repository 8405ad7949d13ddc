/* What is submitted. Each batch of pixels is one command buffer with one copy pass, and SDL orders
 * its commands, so a barrier records nothing. It is submitted before the batch is reported, since
 * another thread may then draw its uploads at once.
 *
 * Nothing is cycled. That would give a page new, undefined texels, and the ring hands out no byte
 * that the GPU may still read. */
#include "backend/sdl_gpu/driver.h"

#define NO_CYCLE false

static bool fail(const ag_sdl_gpu *sdl, const char *function)
{
    return AG_REFUSE(&sdl->gpu.logger, false, "%s failed: %s", function, sdl->call.GetError());
}

static SDL_GPUTexture *source_of(const ag_gpu_transfer *copy)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the seam passes the pointer as a number. */
    return copy->from ? copy->from->texture : (SDL_GPUTexture *)(uintptr_t)copy->host_texture;
}

/* SDL gives each layer and level one state at a time: the source of a copy, or its destination. */
static bool imports_within_a_page(const ag_gpu_transfer *transfer)
{
    return transfer->host_texture && source_of(transfer) == transfer->to->texture &&
           transfer->to->layer == 0;
}

static bool fill_staging(const ag_sdl_gpu *sdl, const ag_gpu_transfer *transfers, size_t count,
                         ag_gpu_staging staging)
{
    char *mapped = sdl->call.MapGPUTransferBuffer(sdl->desc.device, staging.buffer, NO_CYCLE);
    if (!mapped)
        return fail(sdl, "SDL_MapGPUTransferBuffer");
    ag_gpu_write_uploads(transfers, count, mapped + staging.offset);
    sdl->call.UnmapGPUTransferBuffer(sdl->desc.device, staging.buffer);
    return true;
}

static void record_upload(const ag_sdl_gpu *sdl, SDL_GPUCopyPass *pass,
                          const ag_gpu_transfer *upload, ag_gpu_staging staging)
{
    ag_block block = ag_format_block(sdl->gpu.spec.format);
    SDL_GPUTextureTransferInfo from = {
        .transfer_buffer = staging.buffer,
        .offset = (Uint32)(staging.offset + upload->offset),
        .pixels_per_row = (Uint32)(upload->stride / block.bytes * block.width),
        .rows_per_layer = upload->region.height,
    };
    SDL_GPUTextureRegion to = {
        .texture = upload->to->texture,
        .mip_level = upload->level,
        .layer = upload->to->layer,
        .x = upload->region.x,
        .y = upload->region.y,
        .w = upload->region.width,
        .h = upload->region.height,
        .d = 1,
    };
    sdl->call.UploadToGPUTexture(pass, &from, &to, NO_CYCLE);
}

static void record_copy(const ag_sdl_gpu *sdl, SDL_GPUCopyPass *pass, const ag_gpu_transfer *copy)
{
    SDL_GPUTextureLocation from = {
        .texture = source_of(copy),
        .mip_level = copy->level,
        .layer = copy->from ? copy->from->layer : 0,
        .x = copy->source.x,
        .y = copy->source.y,
    };
    SDL_GPUTextureLocation to = {
        .texture = copy->to->texture,
        .mip_level = copy->level,
        .layer = copy->to->layer,
        .x = copy->region.x,
        .y = copy->region.y,
    };
    sdl->call.CopyGPUTextureToTexture(pass, &from, &to, copy->region.width, copy->region.height, 1,
                                      NO_CYCLE);
}

bool ag_sdl_gpu_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                         ag_gpu_staging staging)
{
    ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    for (size_t i = 0; i < count; i++)
        if (imports_within_a_page(&transfers[i]))
            return AG_REFUSE(&gpu->logger, false,
                             "a sprite's texture is the page that it was placed on, and SDL_GPU "
                             "cannot copy within a page");
    if (staging.bytes && !fill_staging(sdl, transfers, count, staging))
        return false;
    SDL_GPUCommandBuffer *commands = sdl->call.AcquireGPUCommandBuffer(sdl->desc.device);
    if (!commands)
        return fail(sdl, "SDL_AcquireGPUCommandBuffer");

    SDL_GPUCopyPass *pass = sdl->call.BeginGPUCopyPass(commands);
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++)
        if (transfer->op->kind == AG_OP_UPLOAD)
            record_upload(sdl, pass, transfer, staging);
        else
            record_copy(sdl, pass, transfer);
    sdl->call.EndGPUCopyPass(pass);

    sdl->submitted = sdl->call.SubmitGPUCommandBufferAndAcquireFence(commands);
    if (sdl->submitted)
        return true;
    /* SDL tells loss from no other failure, and the commands may have run all the same. */
    (void)fail(sdl, "the device counts as lost, since a submission");
    ag_gpu_lose(gpu);
    return false;
}

/* A batch that opens or closes a page has no fence: SDL keeps a texture while commands use it. */
ag_gpu_fence ag_sdl_gpu_fence(ag_gpu *gpu)
{
    ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    ag_gpu_fence fence = {.object = sdl->submitted};
    sdl->submitted = NULL;
    return fence;
}

ag_status ag_sdl_gpu_test_fence(ag_gpu *gpu, ag_gpu_fence fence)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    SDL_GPUFence *tested = fence.object;
    if (!tested)
        return AG_OK;
    if (!sdl->call.QueryGPUFence(sdl->desc.device, tested))
        return AG_PENDING;
    /* This returns at once, and has SDL retire the command buffer. Once the fence is released, the
     * next submission resets it, and SDL would take this buffer to be running again. */
    if (sdl->call.WaitForGPUFences(sdl->desc.device, true, &tested, 1))
        return AG_OK;
    (void)fail(sdl, "the device counts as lost, since SDL_WaitForGPUFences");
    return AG_DEVICE_LOST;
}

void ag_sdl_gpu_drop_fence(ag_gpu *gpu, ag_gpu_fence fence)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    if (fence.object)
        sdl->call.ReleaseGPUFence(sdl->desc.device, fence.object);
}
