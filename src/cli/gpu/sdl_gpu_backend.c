#include "atlasgate/sdl_gpu.h"
#include "cli/backend/backend.h"
#include "cli/gpu/readback.h"

#include <SDL3/SDL.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define LIBRARY "SDL3.dll"
#define open_library() LoadLibraryExA(LIBRARY, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
#define find_symbol GetProcAddress
#else
#include <dlfcn.h>
#ifdef __APPLE__
#define LIBRARY "libSDL3.0.dylib"
#else
#define LIBRARY "libSDL3.so.0"
#endif
#define open_library() dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL)
#define find_symbol dlsym
#endif

/* Every release of SDL 3 has all of those that are used. */
#define SDL(name) ((__typeof__(&SDL_##name))find_function(self->library, "SDL_" #name))

typedef struct sdl_backend {
    cli_backend base;
    void *library; /* never unloaded: drivers leave threads and exit handlers behind */
    SDL_GPUDevice *device;
    ag_sdl_gpu *helper;
    SDL_GPUTransferBuffer *download;
    size_t capacity;
    bool is_mapped;
} sdl_backend;

static ag_sdl_gpu_function find_function(void *library, const char *name)
{
    return (ag_sdl_gpu_function)find_symbol(library, name);
}

/* The helper's fences pass when the program says so, which keeps a replay the same however fast the
 * GPU is. They are counted in order. SDL's functions have no user pointer, so this is static. */
static struct {
    const sdl_backend *backend;
    uint64_t submitted, allowed, passed;
} fences;

static SDL_GPUFence *SDLCALL submit_and_count(SDL_GPUCommandBuffer *commands)
{
    const sdl_backend *self = fences.backend;
    fences.submitted++;
    return SDL(SubmitGPUCommandBufferAndAcquireFence)(commands);
}

/* The helper asks about its oldest fence, and never again once that has passed. */
static bool SDLCALL query_if_allowed(SDL_GPUDevice *device, SDL_GPUFence *fence)
{
    const sdl_backend *self = fences.backend;
    bool passes = fences.passed < fences.allowed && SDL(QueryGPUFence)(device, fence);
    fences.passed += passes;
    return passes;
}

static ag_sdl_gpu_function find_for_helper(void *library, const char *name)
{
    if (strcmp(name, "SDL_SubmitGPUCommandBufferAndAcquireFence") == 0)
        return (ag_sdl_gpu_function)submit_and_count;
    if (strcmp(name, "SDL_QueryGPUFence") == 0)
        return (ag_sdl_gpu_function)query_if_allowed;
    return find_function(library, name);
}

static bool wait_until_idle(const sdl_backend *self, failure *why)
{
    if (SDL(WaitForGPUIdle)(self->device))
        return true;
    ag_sdl_gpu_device_lost(self->helper); /* so that the atlas can be destroyed */
    return FAIL(why, "the SDL_GPU device was lost: %s", SDL(GetError)());
}

static bool submit(cli_backend *backend, uint64_t *fence, failure *why)
{
    *fence = fences.submitted;
    return wait_until_idle((sdl_backend *)backend, why);
}

static bool pass_fence(cli_backend *backend, uint64_t fence, failure *why)
{
    if (fence > fences.allowed)
        fences.allowed = fence;
    return ag_sdl_gpu_poll(((sdl_backend *)backend)->helper) != AG_DEVICE_LOST ||
           FAIL(why, "the SDL_GPU device was lost");
}

/* A round ends when the staging ring is full, so there may be several. */
static bool finish(cli_backend *backend, failure *why)
{
    const sdl_backend *self = (sdl_backend *)backend;
    for (uint64_t fence;;) {
        backend->seam->drain(backend->seam->user);
        if (!submit(backend, &fence, why) || !pass_fence(backend, fence, why))
            return false;
        if (ag_sdl_gpu_poll(self->helper) == AG_OK)
            return true;
    }
}

/* Unmaps the buffer, and makes it at least this large. */
static bool reserve_download(sdl_backend *self, size_t bytes, failure *why)
{
    if (self->is_mapped)
        SDL(UnmapGPUTransferBuffer)(self->device, self->download);
    self->is_mapped = false;
    if (bytes <= self->capacity)
        return true;
    SDL(ReleaseGPUTransferBuffer)(self->device, self->download);
    /* A page has at most 1 GiB. */
    SDL_GPUTransferBufferCreateInfo info = {SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, (Uint32)bytes, 0};
    self->download = SDL(CreateGPUTransferBuffer)(self->device, &info);
    self->capacity = self->download ? bytes : 0;
    return self->download || FAIL(why, "cannot read back %zu bytes: %s", bytes, SDL(GetError)());
}

static bool download(const sdl_backend *self, const readback *reads, size_t count, failure *why)
{
    SDL_GPUCommandBuffer *commands = SDL(AcquireGPUCommandBuffer)(self->device);
    if (!commands)
        return FAIL(why, "SDL has no command buffer: %s", SDL(GetError)());
    SDL_GPUCopyPass *pass = SDL(BeginGPUCopyPass)(commands);
    SDL_GPUTextureTransferInfo to = {.transfer_buffer = self->download};
    for (const readback *read = reads; read < reads + count; read++) {
        SDL_GPUTextureRegion from = {
            .texture = ag_sdl_gpu_get_page(self->helper, read->page_index).texture,
            .x = read->rect.x,
            .y = read->rect.y,
            .w = read->rect.width,
            .h = read->rect.height,
            .d = 1,
        };
        SDL(DownloadFromGPUTexture)(pass, &from, &to);
        to.offset += (Uint32)readback_bytes(read, 1);
    }
    SDL(EndGPUCopyPass)(pass);
    if (!SDL(SubmitGPUCommandBuffer)(commands))
        return FAIL(why, "SDL cannot submit commands: %s", SDL(GetError)());
    return wait_until_idle(self, why);
}

static bool read_back(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    sdl_backend *self = (sdl_backend *)backend;
    for (size_t i = 0; i < count; i++)
        if (!ag_sdl_gpu_get_page(self->helper, reads[i].page_index).id)
            return FAIL(why, MISSING_PAGE, reads[i].page_index);
    if (!reserve_download(self, readback_bytes(reads, count), why) ||
        !download(self, reads, count, why))
        return false;
    const uint8_t *next = SDL(MapGPUTransferBuffer)(self->device, self->download, false);
    if (!next)
        return FAIL(why, "SDL cannot map what was read back: %s", SDL(GetError)());
    self->is_mapped = true;
    for (size_t i = 0; i < count; i++)
        next += place_readback(&reads[i], next);
    return true;
}

static void close_backend(cli_backend *backend)
{
    sdl_backend *self = (sdl_backend *)backend;
    ag_sdl_gpu_destroy(self->helper);
    if (self->device) {
        SDL(ReleaseGPUTransferBuffer)(self->device, self->download);
        SDL(DestroyGPUDevice)(self->device);
    }
    if (self->library)
        SDL(Quit)();
    free(self);
}

static bool open_device(sdl_backend *self, failure *why)
{
    self->library = open_library();
    if (!self->library)
        return FAIL(why, "cannot load " LIBRARY ": install SDL 3 (libsdl3-0 on Debian 13)");
    /* The environment has the last word on these. Signals stay the program's. */
    SDL(SetHint)(SDL_HINT_LOGGING, "warn");
    SDL(SetHint)(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
#if !defined(_WIN32) && !defined(__APPLE__)
    SDL(SetHint)(SDL_HINT_VIDEO_DRIVER, "offscreen");
#endif
    /* There are no shaders, so any driver will do. */
    SDL_GPUShaderFormat formats = SDL_GPU_SHADERFORMAT_SPIRV | SDL_GPU_SHADERFORMAT_DXBC |
                                  SDL_GPU_SHADERFORMAT_DXIL | SDL_GPU_SHADERFORMAT_MSL;
    if (SDL(Init)(SDL_INIT_VIDEO))
        self->device = SDL(CreateGPUDevice)(formats, false, NULL);
    return self->device || FAIL(why,
                                "SDL finds no GPU (%s): install your GPU's driver, or Mesa's "
                                "(mesa-vulkan-drivers on Debian)",
                                SDL(GetError)());
}

static bool create_helper(sdl_backend *self, const ag_allocator *allocator, failure *why)
{
    ag_sdl_gpu_desc desc = {
        .struct_size = sizeof desc,
        .device = self->device,
        .allocator = allocator,
        .logger = &(ag_logger){.write = print_device_message},
        .user = self->library,
        .get_proc_address = find_for_helper,
    };
    return succeeded("create the SDL_GPU back end", ag_sdl_gpu_create(&desc, &self->helper), why);
}

cli_backend *open_sdl_gpu_backend(const ag_allocator *allocator, failure *why)
{
    sdl_backend *self = calloc(1, sizeof *self);
    if (!self) {
        describe_failure(why, "no memory for the SDL_GPU back end");
        return NULL;
    }
    if (!open_device(self, why) || !create_helper(self, allocator, why)) {
        close_backend(&self->base);
        return NULL;
    }
    self->base = (cli_backend){
        ag_sdl_gpu_backend(self->helper), finish, read_back, close_backend, submit, pass_fence};
    fences.backend = self;
    fences.submitted = fences.allowed = fences.passed = 0;
    return &self->base;
}
