#include "renderer.h"

#include "sdl_array_frag.h"
#include "sdl_page_frag.h"
#include "sdl_sprite_vert.h"

#include <stddef.h>

#define CANVAS_FORMAT SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM

static void *made(void *object)
{
    expect(object != NULL, SDL_GetError(), __FILE__, __LINE__);
    return object;
}

static SDL_GPUShader *create_shader(SDL_GPUDevice *device, SDL_GPUShaderStage stage,
                                    const uint32_t *code, size_t bytes)
{
    bool is_vertex = stage == SDL_GPU_SHADERSTAGE_VERTEX;
    SDL_GPUShaderCreateInfo info = {
        .code_size = bytes,
        .code = (const Uint8 *)code,
        .entrypoint = "main",
        .format = SDL_GPU_SHADERFORMAT_SPIRV,
        .stage = stage,
        .num_samplers = !is_vertex,
        .num_storage_buffers = is_vertex,
        .num_uniform_buffers = is_vertex,
    };
    return made(SDL_CreateGPUShader(device, &info));
}

static SDL_GPUGraphicsPipeline *create_pipeline(SDL_GPUDevice *device, const uint32_t *fragment,
                                                size_t bytes)
{
    SDL_GPUVertexBufferDescription quads = {0, sizeof(quad), SDL_GPU_VERTEXINPUTRATE_INSTANCE, 0};
    SDL_GPUVertexAttribute attributes[] = {
        {0, 0, SDL_GPU_VERTEXELEMENTFORMAT_UINT2, offsetof(quad, sprite)},
        {1, 0, SDL_GPU_VERTEXELEMENTFORMAT_FLOAT4, offsetof(quad, x0)},
    };
    SDL_GPUColorTargetDescription canvas = {.format = CANVAS_FORMAT};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = create_shader(device, SDL_GPU_SHADERSTAGE_VERTEX, sdl_sprite_vert,
                                       sizeof sdl_sprite_vert),
        .fragment_shader = create_shader(device, SDL_GPU_SHADERSTAGE_FRAGMENT, fragment, bytes),
        .vertex_input_state = {&quads, 1, attributes, 2},
        .primitive_type = SDL_GPU_PRIMITIVETYPE_TRIANGLESTRIP,
        .rasterizer_state.enable_depth_clip = true,
        .target_info = {.color_target_descriptions = &canvas, .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = made(SDL_CreateGPUGraphicsPipeline(device, &info));
    SDL_ReleaseGPUShader(device, info.vertex_shader);
    SDL_ReleaseGPUShader(device, info.fragment_shader);
    return pipeline;
}

static SDL_GPUBuffer *create_buffer(SDL_GPUDevice *device, SDL_GPUBufferUsageFlags usage,
                                    Uint32 bytes)
{
    return made(SDL_CreateGPUBuffer(device, &(SDL_GPUBufferCreateInfo){usage, bytes, 0}));
}

static SDL_GPUTransferBuffer *create_transfer_buffer(SDL_GPUDevice *device,
                                                     SDL_GPUTransferBufferUsage usage, Uint32 bytes)
{
    SDL_GPUTransferBufferCreateInfo info = {usage, bytes, 0};
    return made(SDL_CreateGPUTransferBuffer(device, &info));
}

sdl_renderer *sdl_renderer_create(bool debug)
{
    SDL_SetHint(SDL_HINT_VIDEO_DRIVER, "offscreen");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1"); /* nothing here reads SDL's quit event */
    SDL_GPUDevice *device = SDL_Init(SDL_INIT_VIDEO)
                                ? SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, debug, NULL)
                                : NULL;
    if (!device)
        return NULL;
    sdl_renderer *renderer = calloc(1, sizeof *renderer);
    EXPECT(renderer != NULL);
    renderer->device = device;
    renderer->pipelines[0] = create_pipeline(device, sdl_page_frag, sizeof sdl_page_frag);
    renderer->pipelines[1] = create_pipeline(device, sdl_array_frag, sizeof sdl_array_frag);
    SDL_GPUSamplerCreateInfo sampler = {
        .min_filter = SDL_GPU_FILTER_LINEAR,
        .mag_filter = SDL_GPU_FILTER_LINEAR,
        .mipmap_mode = SDL_GPU_SAMPLERMIPMAPMODE_LINEAR,
        .address_mode_u = SDL_GPU_SAMPLERADDRESSMODE_CLAMP_TO_EDGE,
        .address_mode_v = SDL_GPU_SAMPLERADDRESSMODE_CLAMP_TO_EDGE,
        .max_lod = 16,
    };
    renderer->sampler = made(SDL_CreateGPUSampler(device, &sampler));
    SDL_GPUTextureCreateInfo canvas = {
        .format = CANVAS_FORMAT,
        .usage = SDL_GPU_TEXTUREUSAGE_COLOR_TARGET,
        .width = SDL_RENDERER_SIDE,
        .height = SDL_RENDERER_SIDE,
        .layer_count_or_depth = 1,
        .num_levels = 1,
    };
    renderer->canvas = made(SDL_CreateGPUTexture(device, &canvas));
    Uint32 table_bytes = sizeof renderer->rows, quad_bytes = MOST_QUADS * sizeof(quad);
    renderer->table = create_buffer(device, SDL_GPU_BUFFERUSAGE_GRAPHICS_STORAGE_READ, table_bytes);
    renderer->quads = create_buffer(device, SDL_GPU_BUFFERUSAGE_VERTEX, quad_bytes);
    renderer->upload = create_transfer_buffer(device, SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD,
                                              table_bytes + quad_bytes);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        renderer->frames[i].download = create_transfer_buffer(
            device, SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, sizeof renderer->pixels);
    return renderer;
}

void sdl_renderer_destroy(sdl_renderer *renderer)
{
    SDL_GPUDevice *device = renderer->device;
    sdl_renderer_reset(renderer);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        SDL_ReleaseGPUTransferBuffer(device, renderer->frames[i].download);
    SDL_ReleaseGPUTransferBuffer(device, renderer->upload);
    SDL_ReleaseGPUBuffer(device, renderer->quads);
    SDL_ReleaseGPUBuffer(device, renderer->table);
    SDL_ReleaseGPUTexture(device, renderer->canvas);
    SDL_ReleaseGPUSampler(device, renderer->sampler);
    SDL_ReleaseGPUGraphicsPipeline(device, renderer->pipelines[0]);
    SDL_ReleaseGPUGraphicsPipeline(device, renderer->pipelines[1]);
    SDL_DestroyGPUDevice(device);
    SDL_Quit();
    free(renderer);
}
