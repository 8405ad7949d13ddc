#include "renderer.h"

#define SDL(call) expect_sdl(call, __LINE__)

static void expect_sdl(bool holds, int line)
{
    expect(holds, SDL_GetError(), __FILE__, line);
}

void sdl_renderer_reset(sdl_renderer *renderer)
{
    for (uint64_t frame = 0; frame < FRAMES_IN_FLIGHT; frame++)
        if (renderer->frames[frame].fence)
            sdl_renderer_wait(renderer, frame);
    memset(renderer->rows, 0, sizeof renderer->rows);
    renderer->rows_epoch = 0;
}

/* These buffers are written whole, so they are cycled, and frames in flight keep theirs. */
static void upload_scene(sdl_renderer *renderer, SDL_GPUCommandBuffer *commands, const scene *drawn)
{
    TRY(ag_snapshot_update_table(drawn->snapshot, renderer->rows, TABLE_ROWS, &renderer->rows_epoch,
                                 NULL, NULL));
    EXPECT(drawn->quad_count <= MOST_QUADS);
    Uint32 table_bytes = sizeof renderer->rows;
    char *mapped = SDL_MapGPUTransferBuffer(renderer->device, renderer->upload, true);
    SDL(mapped != NULL);
    memcpy(mapped, renderer->rows, table_bytes);
    memcpy(mapped + table_bytes, drawn->quads, drawn->quad_count * sizeof(quad));
    SDL_UnmapGPUTransferBuffer(renderer->device, renderer->upload);

    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){renderer->upload, 0},
                          &(SDL_GPUBufferRegion){renderer->table, 0, table_bytes}, true);
    SDL_UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){renderer->upload, table_bytes},
                          &(SDL_GPUBufferRegion){renderer->quads, 0, MOST_QUADS * sizeof(quad)},
                          true);
    SDL_EndGPUCopyPass(pass);
}

static void draw_quads(const sdl_renderer *renderer, SDL_GPUCommandBuffer *commands,
                       const ag_sdl_gpu *sdl, const scene *drawn)
{
    SDL_GPUColorTargetInfo target = {.texture = renderer->canvas, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &target, 1, NULL);
    SDL_BindGPUGraphicsPipeline(pass, renderer->pipelines[drawn->layered]);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){renderer->quads, 0}, 1);
    SDL_BindGPUVertexStorageBuffers(pass, 0, &renderer->table, 1);
    for (uint32_t index = 0; index < (drawn->layered ? 1 : MOST_PAGES); index++) {
        ag_sdl_gpu_page page = ag_sdl_gpu_get_page(sdl, index);
        if (!page.texture)
            continue;
        uint32_t bound_page = drawn->layered ? EVERY_PAGE : index;
        SDL_GPUTextureSamplerBinding binding = {page.texture, renderer->sampler};
        SDL_BindGPUFragmentSamplers(pass, 0, &binding, 1);
        SDL_PushGPUVertexUniformData(commands, 0, &bound_page, sizeof bound_page);
        SDL_DrawGPUPrimitives(pass, 4, drawn->quad_count, 0, 0);
    }
    SDL_EndGPURenderPass(pass);
}

void sdl_renderer_draw(sdl_renderer *renderer, const ag_sdl_gpu *sdl, const scene *drawn)
{
    sdl_frame *own = &renderer->frames[drawn->frame % FRAMES_IN_FLIGHT];
    if (own->fence)
        sdl_renderer_wait(renderer, drawn->frame - FRAMES_IN_FLIGHT);
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(renderer->device);
    SDL(commands != NULL);
    upload_scene(renderer, commands, drawn);
    draw_quads(renderer, commands, sdl, drawn);

    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_GPUTextureRegion all = {
        .texture = renderer->canvas, .w = SDL_RENDERER_SIDE, .h = SDL_RENDERER_SIDE, .d = 1};
    SDL_DownloadFromGPUTexture(pass, &all,
                               &(SDL_GPUTextureTransferInfo){.transfer_buffer = own->download});
    SDL_EndGPUCopyPass(pass);
    own->fence = SDL_SubmitGPUCommandBufferAndAcquireFence(commands);
    SDL(own->fence != NULL);
}

const uint8_t *sdl_renderer_wait(sdl_renderer *renderer, uint64_t frame)
{
    sdl_frame *own = &renderer->frames[frame % FRAMES_IN_FLIGHT];
    SDL(SDL_WaitForGPUFences(renderer->device, true, &own->fence, 1));
    SDL_ReleaseGPUFence(renderer->device, own->fence);
    own->fence = NULL;
    const void *mapped = SDL_MapGPUTransferBuffer(renderer->device, own->download, false);
    SDL(mapped != NULL);
    memcpy(renderer->pixels, mapped, sizeof renderer->pixels);
    SDL_UnmapGPUTransferBuffer(renderer->device, own->download);
    return renderer->pixels;
}
