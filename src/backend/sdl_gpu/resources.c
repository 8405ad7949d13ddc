/* Textures and transfer buffers. */
#include "backend/sdl_gpu/driver.h"

#include "base/geometry.h"

/* SDL cannot be asked for a device's limits. These are Direct3D 12's and Metal's. */
enum { LARGEST_SIDE = 16384, MOST_LAYERS = 2048 };

static SDL_GPUTextureFormat format_of(const ag_page_spec *spec)
{
#define LINEAR(name)                                                                               \
    {                                                                                              \
        SDL_GPU_TEXTUREFORMAT_##name, SDL_GPU_TEXTUREFORMAT_INVALID                                \
    }
#define BOTH(name)                                                                                 \
    {                                                                                              \
        SDL_GPU_TEXTUREFORMAT_##name, SDL_GPU_TEXTUREFORMAT_##name##_SRGB                          \
    }
    static const SDL_GPUTextureFormat linear_and_srgb[][2] = {
        [AG_FORMAT_RGBA8] = BOTH(R8G8B8A8_UNORM),
        [AG_FORMAT_BGRA8] = BOTH(B8G8R8A8_UNORM),
        [AG_FORMAT_R8] = LINEAR(R8_UNORM),
        [AG_FORMAT_RG8] = LINEAR(R8G8_UNORM),
        [AG_FORMAT_RGBA16F] = LINEAR(R16G16B16A16_FLOAT),
        [AG_FORMAT_BC1] = BOTH(BC1_RGBA_UNORM),
        [AG_FORMAT_BC2] = BOTH(BC2_RGBA_UNORM),
        [AG_FORMAT_BC3] = BOTH(BC3_RGBA_UNORM),
        [AG_FORMAT_BC4] = LINEAR(BC4_R_UNORM),
        [AG_FORMAT_BC5] = LINEAR(BC5_RG_UNORM),
        [AG_FORMAT_BC6H] = LINEAR(BC6H_RGB_UFLOAT),
        [AG_FORMAT_BC7] = BOTH(BC7_RGBA_UNORM),
        [AG_FORMAT_ASTC_4X4] = BOTH(ASTC_4x4_UNORM),
        [AG_FORMAT_ASTC_5X5] = BOTH(ASTC_5x5_UNORM),
        [AG_FORMAT_ASTC_6X6] = BOTH(ASTC_6x6_UNORM),
        [AG_FORMAT_ASTC_8X8] = BOTH(ASTC_8x8_UNORM),
    };
#undef LINEAR
#undef BOTH
    if ((size_t)spec->format >= sizeof linear_and_srgb / sizeof *linear_and_srgb)
        return SDL_GPU_TEXTUREFORMAT_INVALID;
    return linear_and_srgb[spec->format][(spec->flags & AG_PAGES_SRGB) != 0];
}

static SDL_GPUTextureType texture_type(bool layered)
{
    return layered ? SDL_GPU_TEXTURETYPE_2D_ARRAY : SDL_GPU_TEXTURETYPE_2D;
}

ag_status ag_sdl_gpu_check(ag_gpu *gpu)
{
    ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    char name[32];
    sdl->format = format_of(&gpu->spec);
    if (sdl->format == SDL_GPU_TEXTUREFORMAT_INVALID)
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED, "SDL_GPU has no format for %s",
                         ag_gpu_format_name(&gpu->spec, name));
    if (!sdl->call.GPUTextureSupportsFormat(sdl->desc.device, sdl->format,
                                            texture_type(gpu->layered),
                                            SDL_GPU_TEXTUREUSAGE_SAMPLER))
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED, "the device cannot sample %s",
                         ag_gpu_format_name(&gpu->spec, name));
    return ag_gpu_check_extent(gpu, (ag_gpu_extent){LARGEST_SIDE, LARGEST_SIDE, MOST_LAYERS});
}

void *ag_sdl_gpu_create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    const ag_sdl_gpu_desc *desc = &sdl->desc;
    SDL_GPUTextureCreateInfo info = {
        .type = texture_type(extent.layers != 0),
        .format = sdl->format,
        .usage = SDL_GPU_TEXTUREUSAGE_SAMPLER,
        .width = extent.width,
        .height = extent.height,
        .layer_count_or_depth = AG_OR(extent.layers, 1),
        .num_levels = gpu->spec.levels,
    };
    SDL_GPUTexture *texture = desc->create_texture
                                  ? desc->create_texture(desc->user, &info)
                                  : sdl->call.CreateGPUTexture(desc->device, &info);
    if (!texture)
        ag_log(&gpu->logger, AG_LOG_WARNING, "cannot make a texture of %ux%ux%u: %s", extent.width,
               extent.height, info.layer_count_or_depth,
               desc->create_texture ? "create_texture returned NULL" : sdl->call.GetError());
    return texture;
}

void ag_sdl_gpu_destroy_texture(ag_gpu *gpu, void *texture)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    if (sdl->desc.destroy_texture)
        sdl->desc.destroy_texture(sdl->desc.user, texture);
    else
        sdl->call.ReleaseGPUTexture(sdl->desc.device, texture);
}

void *ag_sdl_gpu_create_buffer(ag_gpu *gpu, size_t bytes)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    SDL_GPUTransferBufferCreateInfo info = {
        .usage = SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD,
        .size = (Uint32)bytes,
    };
    bool fits = info.size == bytes;
    void *buffer = fits ? sdl->call.CreateGPUTransferBuffer(sdl->desc.device, &info) : NULL;
    if (!buffer)
        ag_log(&gpu->logger, AG_LOG_WARNING, "cannot make %zu bytes of staging: %s", bytes,
               fits ? sdl->call.GetError() : "SDL's buffers are smaller than 4 GiB");
    return buffer;
}

void ag_sdl_gpu_destroy_buffer(ag_gpu *gpu, void *buffer)
{
    const ag_sdl_gpu *sdl = ag_sdl_gpu_of(gpu);
    sdl->call.ReleaseGPUTransferBuffer(sdl->desc.device, buffer);
}
