/* The SDL_GPU back end, in libatlasgate-sdl_gpu, for SDL 3 on Vulkan, Metal or Direct3D 12.
 *
 * A frame:  add what is missing;  ag_atlas_flush();  acquire a snapshot and draw;  submit;
 *           release the snapshot;  tick.
 *
 * A flush submits the atlas's uploads and copies in command buffers of the helper's own, so call it
 * every frame. It may be called in the middle of a pass. The helper touches no command buffer of
 * the host's, and never waits for the GPU. Do not write to a page, or cycle it.
 *
 * ag_sprite_desc.texture is an SDL_GPUTexture *, cast through uintptr_t: a 2D texture of the pages'
 * format, with one sample, that is none of this atlas's pages. Submit what draws it before the add,
 * and do not cycle it before its release.
 *
 * "The flushing thread" is any one thread at a time. Only it may flush the atlas. */
#ifndef ATLASGATE_SDL_GPU_H
#define ATLASGATE_SDL_GPU_H

#include "backend.h"

/* Only ag_sdl_gpu_find_linked() needs SDL's headers. */
#ifdef __has_include
#if __has_include(<SDL3/SDL_gpu.h>)
#include <SDL3/SDL_error.h>
#include <SDL3/SDL_gpu.h>
#include <string.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct SDL_GPUDevice;
struct SDL_GPUTexture;
struct SDL_GPUTextureCreateInfo;

typedef struct ag_sdl_gpu ag_sdl_gpu;

/** The same type as SDL_FunctionPointer. */
typedef void (*ag_sdl_gpu_function)(void);

/** Pages are the layers of one SDL_GPU_TEXTURETYPE_2D_ARRAY, which is allocated with the atlas, for
 *  all of its `max_pages`. Otherwise each is a 2D texture. Not with pages that grow. */
#define AG_SDL_GPU_ARRAY 0x1u
/** SDL cannot copy within a page, so such a move goes through a scratch page. With this flag there
 *  is none, and sprites only move to other pages, as with AG_COPY_BETWEEN_PAGES. */
#define AG_SDL_GPU_NO_SCRATCH 0x2u

typedef struct ag_sdl_gpu_desc {
    uint32_t struct_size;
    uint32_t flags; /* AG_SDL_GPU_... */
    /** The size of the staging ring; 0 means 16 MiB. While it is full, uploads stay pending. A
     *  batch that is larger than the ring gets a buffer of its own. */
    uint32_t staging_bytes;
    uint32_t reserved;             /* 0 */
    struct SDL_GPUDevice *device;  /* required, and borrowed */
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */

    void *user; /* for the three callbacks, none of which may call atlasgate */
    /** Required. It finds a function of SDL's by its whole name, or returns NULL. A program that
     *  links SDL gives ag_sdl_gpu_find_linked. */
    ag_sdl_gpu_function (*get_proc_address)(void *user, const char *name);
    /** Makes a texture in place of the helper, or returns NULL; it may add usages and properties.
     *  Give both of these or neither. */
    struct SDL_GPUTexture *(*create_texture)(void *user,
                                             const struct SDL_GPUTextureCreateInfo *info);
    void (*destroy_texture)(void *user, struct SDL_GPUTexture *texture);
} ag_sdl_gpu_desc;

/** Creates a back end for one atlas at a time. It makes no SDL object until the atlas is created,
 *  which fails with AG_UNSUPPORTED if SDL or the device cannot have such pages.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY; AG_UNSUPPORTED if a function is not found.
 *  Threads: any. */
AG_API ag_status ag_sdl_gpu_create(const ag_sdl_gpu_desc *desc, ag_sdl_gpu **sdl);

/** NULL is ignored. The SDL objects go earlier, in ag_atlas_destroy() or ag_atlas_recover(): before
 *  those, call SDL_WaitForGPUIdle() and ag_sdl_gpu_poll().
 *  Errors:  AG_BUSY while an atlas uses it.
 *  Threads: any, once. */
AG_API ag_status ag_sdl_gpu_destroy(ag_sdl_gpu *sdl);

/** For ag_atlas_desc.backend and ag_atlas_recover(). It lasts as long as `sdl`.
 *  Threads: any. */
AG_API const ag_backend *ag_sdl_gpu_backend(ag_sdl_gpu *sdl);

/** Tells the atlas what the GPU has finished, as each flush does.
 *  Returns: AG_OK; AG_PENDING while work is unfinished, or was put off by a full staging ring;
 *           AG_DEVICE_LOST.
 *  Threads: the flushing thread. Never waits for the GPU. */
AG_API ag_status ag_sdl_gpu_poll(ag_sdl_gpu *sdl);

/** Call this when a submission or a wait of the host's fails. It reports the loss to the atlas, and
 *  fails every unfinished batch, as the helper does when a submission of its own fails. Go on with
 *  ag_atlas_recover() and a new helper, and destroy the old device after that.
 *  Threads: the flushing thread. */
AG_API void ag_sdl_gpu_device_lost(ag_sdl_gpu *sdl);

typedef struct ag_sdl_gpu_page {
    struct SDL_GPUTexture *texture;
    uint32_t layer;
    uint32_t id; /* ag_page.id, or 0. Compare this, not the pointer, which SDL may reuse. */
} ag_sdl_gpu_page;

/** The page with this index, or all zeros; an array's texture is there from the start, and never
 *  changes.
 *  Threads: the flushing thread; any, for a page that a snapshot of yours shows. Never blocks. */
AG_API ag_sdl_gpu_page ag_sdl_gpu_get_page(const ag_sdl_gpu *sdl, uint32_t page_index);

#ifdef SDL_gpu_h_
/** For ag_sdl_gpu_desc.get_proc_address. It is compiled into the host, so it finds the host's SDL,
 *  static or shared.
 *  Threads: any. */
static inline ag_sdl_gpu_function ag_sdl_gpu_find_linked(void *user, const char *name)
{
    (void)user;
#define AG_FIND(function)                                                                          \
    if (strcmp(name, #function) == 0)                                                              \
    return (ag_sdl_gpu_function)(function)
    AG_FIND(SDL_AcquireGPUCommandBuffer);
    AG_FIND(SDL_BeginGPUCopyPass);
    AG_FIND(SDL_CopyGPUTextureToTexture);
    AG_FIND(SDL_CreateGPUTexture);
    AG_FIND(SDL_CreateGPUTransferBuffer);
    AG_FIND(SDL_EndGPUCopyPass);
    AG_FIND(SDL_GPUTextureSupportsFormat);
    AG_FIND(SDL_GetError);
    AG_FIND(SDL_GetGPUDeviceDriver);
    AG_FIND(SDL_MapGPUTransferBuffer);
    AG_FIND(SDL_QueryGPUFence);
    AG_FIND(SDL_ReleaseGPUFence);
    AG_FIND(SDL_ReleaseGPUTexture);
    AG_FIND(SDL_ReleaseGPUTransferBuffer);
    AG_FIND(SDL_SubmitGPUCommandBufferAndAcquireFence);
    AG_FIND(SDL_UnmapGPUTransferBuffer);
    AG_FIND(SDL_UploadToGPUTexture);
    AG_FIND(SDL_WaitForGPUFences);
#undef AG_FIND
    return NULL;
}
#endif

#ifdef __cplusplus
}
#endif
#endif
