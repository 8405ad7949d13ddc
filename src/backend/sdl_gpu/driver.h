#ifndef AG_BACKEND_SDL_GPU_DRIVER_H
#define AG_BACKEND_SDL_GPU_DRIVER_H

#include "atlasgate/sdl_gpu.h"
#include "backend/gpu/helper.h"

#include <SDL3/SDL_error.h>
#include <SDL3/SDL_gpu.h>

/* Hosts have this list compiled in, as ag_sdl_gpu_find_linked(), so an addition must be optional.
 */
#define AG_SDL_FUNCTIONS(X)                                                                        \
    X(AcquireGPUCommandBuffer, SDL_GPUCommandBuffer *, SDL_GPUDevice *)                            \
    X(BeginGPUCopyPass, SDL_GPUCopyPass *, SDL_GPUCommandBuffer *)                                 \
    X(CopyGPUTextureToTexture, void, SDL_GPUCopyPass *, const SDL_GPUTextureLocation *,            \
      const SDL_GPUTextureLocation *, Uint32, Uint32, Uint32, bool)                                \
    X(CreateGPUTexture, SDL_GPUTexture *, SDL_GPUDevice *, const SDL_GPUTextureCreateInfo *)       \
    X(CreateGPUTransferBuffer, SDL_GPUTransferBuffer *, SDL_GPUDevice *,                           \
      const SDL_GPUTransferBufferCreateInfo *)                                                     \
    X(EndGPUCopyPass, void, SDL_GPUCopyPass *)                                                     \
    X(GPUTextureSupportsFormat, bool, SDL_GPUDevice *, SDL_GPUTextureFormat, SDL_GPUTextureType,   \
      SDL_GPUTextureUsageFlags)                                                                    \
    X(GetError, const char *, void)                                                                \
    X(GetGPUDeviceDriver, const char *, SDL_GPUDevice *)                                           \
    X(MapGPUTransferBuffer, void *, SDL_GPUDevice *, SDL_GPUTransferBuffer *, bool)                \
    X(QueryGPUFence, bool, SDL_GPUDevice *, SDL_GPUFence *)                                        \
    X(ReleaseGPUFence, void, SDL_GPUDevice *, SDL_GPUFence *)                                      \
    X(ReleaseGPUTexture, void, SDL_GPUDevice *, SDL_GPUTexture *)                                  \
    X(ReleaseGPUTransferBuffer, void, SDL_GPUDevice *, SDL_GPUTransferBuffer *)                    \
    X(SubmitGPUCommandBufferAndAcquireFence, SDL_GPUFence *, SDL_GPUCommandBuffer *)               \
    X(UnmapGPUTransferBuffer, void, SDL_GPUDevice *, SDL_GPUTransferBuffer *)                      \
    X(UploadToGPUTexture, void, SDL_GPUCopyPass *, const SDL_GPUTextureTransferInfo *,             \
      const SDL_GPUTextureRegion *, bool)                                                          \
    X(WaitForGPUFences, bool, SDL_GPUDevice *, bool, SDL_GPUFence *const *, Uint32)

/* SDL has no types for its functions, so these are checked against its declarations. */
#define AG_SDL_TYPE(name, result, ...)                                                             \
    typedef result(SDLCALL *ag_sdl_##name)(__VA_ARGS__);                                           \
    _Static_assert(_Generic(&SDL_##name, ag_sdl_##name : 1, default : 0), "SDL_" #name);
AG_SDL_FUNCTIONS(AG_SDL_TYPE)
#undef AG_SDL_TYPE

typedef struct ag_sdl_functions {
#define AG_MEMBER(name, ...) ag_sdl_##name name;
    AG_SDL_FUNCTIONS(AG_MEMBER)
#undef AG_MEMBER
} ag_sdl_functions;

struct ag_sdl_gpu {
    ag_gpu gpu;
    ag_sdl_gpu_desc desc;
    ag_sdl_functions call;
    SDL_GPUTextureFormat format;
    SDL_GPUFence *submitted; /* from a batch's submission until its fence is asked for */
};

static inline ag_sdl_gpu *ag_sdl_gpu_of(ag_gpu *gpu)
{
    return AG_CONTAINER(gpu, ag_sdl_gpu, gpu);
}

/* The functions of ag_gpu_driver: in resources.c, */
ag_status ag_sdl_gpu_check(ag_gpu *gpu);
void *ag_sdl_gpu_create_texture(ag_gpu *gpu, ag_gpu_extent extent);
void ag_sdl_gpu_destroy_texture(ag_gpu *gpu, void *texture);
void *ag_sdl_gpu_create_buffer(ag_gpu *gpu, size_t bytes);
void ag_sdl_gpu_destroy_buffer(ag_gpu *gpu, void *buffer);

/* and in commands.c. */
bool ag_sdl_gpu_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                         ag_gpu_staging staging);
ag_gpu_fence ag_sdl_gpu_fence(ag_gpu *gpu);
ag_status ag_sdl_gpu_test_fence(ag_gpu *gpu, ag_gpu_fence fence);
void ag_sdl_gpu_drop_fence(ag_gpu *gpu, ag_gpu_fence fence);

#endif
