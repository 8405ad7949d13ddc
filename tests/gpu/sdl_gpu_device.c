/* SDL cannot hold commands back, so the helper's fences are held until their frame is finished. The
 * functions that it is given also complain of whatever breaks a rule of SDL's, or of a driver's. */
#include "sdl_gpu_device.h"

#include <stdatomic.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's, and NULL without it. */
__attribute__((weak)) void __lsan_disable(void), __lsan_enable(void);

/* The validation layer (1.3.239) never frees its record of a command buffer, and SDL unloads a
 * driver that it has tried. LeakSanitizer is told to pass over the calls that do either, in which
 * nothing of atlasgate's is allocated. */
#define MAY_LEAK(call)                                                                             \
    ((__lsan_disable ? __lsan_disable() : (void)0), (call),                                        \
     (__lsan_enable ? __lsan_enable() : (void)0))

enum { MOST_TEXTURES = 4 * MOST_PAGES };

sdl_state sdl;

typedef struct held_fence {
    SDL_GPUFence *real;
    uint64_t frame;
} held_fence;

typedef struct known_texture {
    SDL_GPUTexture *texture;
    SDL_GPUTextureCreateInfo info;
    SDL_GPUTexture *copy; /* the host's, to import from */
} known_texture;

static struct {
    FILE *layer_settings, *layer_log;
    bool has_layer;
    atomic_uint complaints;
    uint64_t flushed, finished; /* frames */
    uint32_t fences, buffers, mapped_buffers;
    known_texture textures[MOST_TEXTURES];
} self;

static void complain(const char *what)
{
    if (!sdl.expects_complaints)
        fprintf(stderr, "SDL_GPU: %s\n", what);
    self.complaints++;
}

#define RULE(condition) ((condition) ? (void)0 : complain("not so: " #condition))

static bool is_named(const char *chosen, const char *name)
{
    return chosen && strcmp(chosen, name) == 0;
}

static bool fails(const char *function)
{
    return is_named(sdl.faults.failing, function) && !SDL_SetError("a planted failure");
}

SDL_GPUCommandBuffer *sdl_acquire_commands(void)
{
    SDL_GPUCommandBuffer *commands;
    MAY_LEAK(commands = SDL_AcquireGPUCommandBuffer(sdl.renderer->device));
    return commands;
}

/* ---- The functions that the helper is given ---- */

static const char *SDLCALL get_driver(SDL_GPUDevice *device)
{
    return sdl.claimed_driver ? sdl.claimed_driver : SDL_GetGPUDeviceDriver(device);
}

static known_texture *find_texture(const SDL_GPUTexture *texture)
{
    known_texture *known = self.textures;
    while (known->texture != texture)
        EXPECT(++known < self.textures + MOST_TEXTURES);
    return known;
}

/* SDL reuses memory. Sprites of blocks have no gutter here, and beside a stray BC6H block, which
 * can be 65504 times white, the filter's rounding would show. Other devices' pages start as zeros.
 */
static void clear_bc6h(SDL_GPUDevice *device, const known_texture *known)
{
    const SDL_GPUTextureCreateInfo *info = &known->info;
    SDL_GPUTransferBufferCreateInfo size = {.size = info->width * info->height};
    SDL_GPUTextureTransferInfo zeros = {.transfer_buffer =
                                            SDL_CreateGPUTransferBuffer(device, &size)};
    memset(SDL_MapGPUTransferBuffer(device, zeros.transfer_buffer, false), 0, size.size);
    SDL_UnmapGPUTransferBuffer(device, zeros.transfer_buffer);
    SDL_GPUCommandBuffer *commands = sdl_acquire_commands();
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    for (Uint32 layer = 0; layer < info->layer_count_or_depth; layer++)
        for (Uint32 level = 0; level < info->num_levels; level++) {
            SDL_GPUTextureRegion all = {
                known->texture, level, layer, .w = info->width >> level, .h = info->height >> level,
                .d = 1};
            SDL_UploadToGPUTexture(pass, &zeros, &all, false);
        }
    SDL_EndGPUCopyPass(pass);
    EXPECT(SDL_SubmitGPUCommandBuffer(commands));
    SDL_ReleaseGPUTransferBuffer(device, zeros.transfer_buffer);
}

static SDL_GPUTexture *SDLCALL create_texture(SDL_GPUDevice *device,
                                              const SDL_GPUTextureCreateInfo *info)
{
    if (fails("SDL_CreateGPUTexture"))
        return NULL;
    known_texture *known = find_texture(NULL);
    *known = (known_texture){.info = *info};
    MAY_LEAK(known->texture = SDL_CreateGPUTexture(device, info));
    if (info->format == SDL_GPU_TEXTUREFORMAT_BC6H_RGB_UFLOAT)
        clear_bc6h(device, known);
    return known->texture;
}

static void SDLCALL release_texture(SDL_GPUDevice *device, SDL_GPUTexture *texture)
{
    known_texture *known = find_texture(texture);
    SDL_ReleaseGPUTexture(device, texture);
    SDL_ReleaseGPUTexture(device, known->copy);
    *known = (known_texture){0};
}

static SDL_GPUTransferBuffer *SDLCALL create_buffer(SDL_GPUDevice *device,
                                                    const SDL_GPUTransferBufferCreateInfo *info)
{
    if (fails("SDL_CreateGPUTransferBuffer"))
        return NULL;
    self.buffers++;
    return SDL_CreateGPUTransferBuffer(device, info);
}

static void SDLCALL release_buffer(SDL_GPUDevice *device, SDL_GPUTransferBuffer *buffer)
{
    self.buffers--;
    SDL_ReleaseGPUTransferBuffer(device, buffer);
}

static void *SDLCALL map(SDL_GPUDevice *device, SDL_GPUTransferBuffer *buffer, bool cycle)
{
    RULE(!cycle);
    if (fails("SDL_MapGPUTransferBuffer"))
        return NULL;
    self.mapped_buffers++;
    return SDL_MapGPUTransferBuffer(device, buffer, cycle);
}

static void SDLCALL unmap(SDL_GPUDevice *device, SDL_GPUTransferBuffer *buffer)
{
    self.mapped_buffers--;
    SDL_UnmapGPUTransferBuffer(device, buffer);
}

static void SDLCALL upload(SDL_GPUCopyPass *pass, const SDL_GPUTextureTransferInfo *source,
                           const SDL_GPUTextureRegion *to, bool cycle)
{
    SDL_GPUTextureTransferInfo from = *source;
    SDL_GPUTextureFormat format = find_texture(to->texture)->info.format;
    RULE(!cycle && self.mapped_buffers == 0);
    RULE(from.offset % SDL_GPUTextureFormatTexelBlockSize(format) == 0);
    if (is_named(sdl.obeyed_driver, "direct3d12")) {
        Uint32 stride = SDL_CalculateGPUTextureFormatSize(format, from.pixels_per_row, 1, 1);
        Uint32 row_bytes = SDL_CalculateGPUTextureFormatSize(format, to->w, 1, 1);
        RULE(from.offset % 512 == 0 && stride == (row_bytes + 255) / 256 * 256);
        RULE(from.rows_per_layer == to->h);
    } else if (is_named(sdl.obeyed_driver, "metal")) {
        from.pixels_per_row = from.rows_per_layer = 0;
    }
    SDL_UploadToGPUTexture(pass, &from, to, cycle);
}

static void SDLCALL copy(SDL_GPUCopyPass *pass, const SDL_GPUTextureLocation *from,
                         const SDL_GPUTextureLocation *to, Uint32 width, Uint32 height,
                         Uint32 depth, bool cycle)
{
    RULE(!cycle && (from->texture != to->texture || from->layer != to->layer));
    if (!sdl.faults.skip_copies)
        SDL_CopyGPUTextureToTexture(pass, from, to, width, height, depth, cycle);
}

static SDL_GPUCommandBuffer *SDLCALL acquire(SDL_GPUDevice *device)
{
    RULE(device == sdl.renderer->device);
    return fails("SDL_AcquireGPUCommandBuffer") ? NULL : sdl_acquire_commands();
}

static SDL_GPUFence *SDLCALL submit(SDL_GPUCommandBuffer *commands)
{
    if (fails("SDL_SubmitGPUCommandBufferAndAcquireFence")) {
        EXPECT(SDL_CancelGPUCommandBuffer(commands));
        return NULL;
    }
    held_fence *held = malloc(sizeof *held);
    EXPECT(held != NULL);
    *held = (held_fence){SDL_SubmitGPUCommandBufferAndAcquireFence(commands), self.flushed};
    EXPECT(held->real != NULL);
    self.fences++;
    sdl.submissions++;
    return (SDL_GPUFence *)held;
}

static bool SDLCALL query_fence(SDL_GPUDevice *device, SDL_GPUFence *fence)
{
    const held_fence *held = (held_fence *)fence;
    return held->frame <= self.finished && SDL_QueryGPUFence(device, held->real);
}

static bool SDLCALL wait_for_fences(SDL_GPUDevice *device, bool all, SDL_GPUFence *const *fences,
                                    Uint32 count)
{
    RULE(count == 1 && query_fence(device, *fences)); /* so it does not wait */
    return !fails("SDL_WaitForGPUFences") &&
           SDL_WaitForGPUFences(device, all, &((held_fence *)*fences)->real, 1);
}

static void SDLCALL release_fence(SDL_GPUDevice *device, SDL_GPUFence *fence)
{
    held_fence *held = (held_fence *)fence;
    RULE(SDL_QueryGPUFence(device, held->real)); /* SDL would reset it while it is in use */
    SDL_ReleaseGPUFence(device, held->real);
    free(held);
    self.fences--;
}

static ag_sdl_gpu_function find(void *user, const char *name)
{
    static const struct {
        const char *name;
        ag_sdl_gpu_function function;
    } hooks[] = {
#define HOOK(name, function) {"SDL_" #name, (ag_sdl_gpu_function)(function)}
        HOOK(GetGPUDeviceDriver, get_driver),
        HOOK(CreateGPUTexture, create_texture),
        HOOK(ReleaseGPUTexture, release_texture),
        HOOK(CreateGPUTransferBuffer, create_buffer),
        HOOK(ReleaseGPUTransferBuffer, release_buffer),
        HOOK(MapGPUTransferBuffer, map),
        HOOK(UnmapGPUTransferBuffer, unmap),
        HOOK(UploadToGPUTexture, upload),
        HOOK(CopyGPUTextureToTexture, copy),
        HOOK(AcquireGPUCommandBuffer, acquire),
        HOOK(SubmitGPUCommandBufferAndAcquireFence, submit),
        HOOK(QueryGPUFence, query_fence),
        HOOK(WaitForGPUFences, wait_for_fences),
        HOOK(ReleaseGPUFence, release_fence),
    };
    ag_sdl_gpu_function linked = ag_sdl_gpu_find_linked(user, name);
    if (!linked || is_named(sdl.faults.missing, name))
        return NULL;
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (is_named(hooks[i].name, name))
            return hooks[i].function;
    return linked;
}

/* ---- The device ---- */

static void SDLCALL hear_sdl(void *user, int category, SDL_LogPriority priority,
                             const char *message)
{
    (void)user, (void)category;
    self.has_layer |= strstr(message, "Validation layers enabled") != NULL;
    if (priority >= SDL_LOG_PRIORITY_WARN)
        complain(message);
}

static SDL_AssertState SDLCALL hear_assertion(const SDL_AssertData *data, void *user)
{
    (void)user;
    complain(data->condition);
    return SDL_ASSERTION_IGNORE;
}

/* SDL keeps its Vulkan instance to itself, so the layer is told to write to a file. */
static void set_layer_up(void)
{
    self.layer_settings = tmpfile();
    self.layer_log = tmpfile();
    EXPECT(self.layer_settings && self.layer_log);
    fprintf(self.layer_settings,
            "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
            "khronos_validation.log_filename = /dev/fd/%d\n"
            "khronos_validation.report_flags = error\n"
            "khronos_validation.enables = "
            "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT\n",
            fileno(self.layer_log));
    EXPECT(fflush(self.layer_settings) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(self.layer_settings));
    setenv("VK_LAYER_SETTINGS_PATH", path, true);
}

static uint32_t take_complaints(void)
{
    char text[4096];
    for (ssize_t length; (length = read(fileno(self.layer_log), text, sizeof text - 1)) > 0;) {
        text[length] = '\0';
        complain(text);
    }
    return atomic_exchange(&self.complaints, 0);
}

static const char *start(bool validate)
{
    set_layer_up();
    SDL_SetLogPriority(SDL_LOG_CATEGORY_GPU, SDL_LOG_PRIORITY_INFO);
    SDL_SetLogOutputFunction(hear_sdl, NULL);
    SDL_SetAssertionHandler(hear_assertion, NULL);
    MAY_LEAK(sdl.renderer = sdl_renderer_create(validate));
    if (!sdl.renderer || (validate && !self.has_layer))
        return NULL;
    return SDL_GetGPUDeviceDriver(sdl.renderer->device);
}

static void stop(void)
{
    sdl_renderer_destroy(sdl.renderer);
}

/* ---- The back end ---- */

static SDL_GPUTexture *create_page(void *user, const SDL_GPUTextureCreateInfo *info)
{
    uint32_t *left = user;
    if (!*left)
        return NULL;
    --*left;
    return create_texture(sdl.renderer->device, info);
}

static void destroy_page(void *user, SDL_GPUTexture *texture)
{
    ++*(uint32_t *)user;
    release_texture(sdl.renderer->device, texture);
}

static const ag_backend *open_helper(const device_options *options)
{
    sdl.faults = (sdl_faults){0};
    sdl.desc = (ag_sdl_gpu_desc){
        .struct_size = sizeof sdl.desc,
        .flags = (options->layered ? AG_SDL_GPU_ARRAY : 0) |
                 (options->copy_mode == AG_COPY_BETWEEN_PAGES ? AG_SDL_GPU_NO_SCRATCH : 0),
        .staging_bytes = options->staging_bytes,
        .device = sdl.renderer->device,
        .allocator = options->allocator,
        .logger = options->logger,
        .user = options->textures_left,
        .get_proc_address = find,
        .create_texture = options->textures_left ? create_page : NULL,
        .destroy_texture = options->textures_left ? destroy_page : NULL,
    };
    sdl_renderer_reset(sdl.renderer);
    self.flushed = self.finished = sdl.submissions = 0;
    return ag_sdl_gpu_create(&sdl.desc, &sdl.helper) == AG_OK ? ag_sdl_gpu_backend(sdl.helper)
                                                              : NULL;
}

static void close_helper(void)
{
    TRY(ag_sdl_gpu_destroy(sdl.helper));
    sdl.claimed_driver = sdl.obeyed_driver = NULL;
    RULE(self.fences == 0 && self.buffers == 0);
    for (size_t i = 0; i < MOST_TEXTURES; i++)
        RULE(!self.textures[i].texture);
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    self.flushed = frame;
    return ag_atlas_flush(atlas, NULL, NULL);
}

static void draw(const scene *drawn)
{
    MAY_LEAK(sdl_renderer_draw(sdl.renderer, sdl.helper, drawn));
}

static const uint8_t *finish(uint64_t frame)
{
    /* Fences need not pass in order, and the helper's must not be late by chance. */
    EXPECT(SDL_WaitForGPUIdle(sdl.renderer->device));
    self.finished = frame;
    (void)ag_sdl_gpu_poll(sdl.helper);
    return sdl_renderer_wait(sdl.renderer, frame);
}

static void lose_device(ag_atlas *atlas)
{
    (void)atlas;
    ag_sdl_gpu_device_lost(sdl.helper);
}

/* The device is the same one, but the textures are new. */
static ag_status recover(ag_atlas *atlas)
{
    ag_sdl_gpu *old = sdl.helper;
    sdl.faults = (sdl_faults){0};
    EXPECT(SDL_WaitForGPUIdle(sdl.renderer->device));
    TRY(ag_sdl_gpu_create(&sdl.desc, &sdl.helper));
    ag_status status = ag_atlas_recover(atlas, ag_sdl_gpu_backend(sdl.helper));
    TRY(ag_sdl_gpu_destroy(old));
    return status;
}

static void skip_copies(void)
{
    sdl.faults.skip_copies = true;
}

/* A sprite may be placed on the very page, so this is a copy of it, made once. */
static uint64_t texture_of_page(uint32_t index)
{
    known_texture *page = find_texture(ag_sdl_gpu_get_page(sdl.helper, index).texture);
    if (page->copy)
        return (uintptr_t)page->copy;
    MAY_LEAK(page->copy = SDL_CreateGPUTexture(sdl.renderer->device, &page->info));
    SDL_GPUCommandBuffer *commands = sdl_acquire_commands();
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    for (Uint32 level = 0; level < page->info.num_levels; level++)
        SDL_CopyGPUTextureToTexture(
            pass, &(SDL_GPUTextureLocation){.texture = page->texture, .mip_level = level},
            &(SDL_GPUTextureLocation){.texture = page->copy, .mip_level = level},
            page->info.width >> level, page->info.height >> level, 1, false);
    SDL_EndGPUCopyPass(pass);
    EXPECT(SDL_SubmitGPUCommandBuffer(commands));
    return (uintptr_t)page->copy;
}

const test_device sdl_gpu_device = {
    .name = "sdl_gpu",
    .is_gpu = true,
    .has_fences = true,
    .start = start,
    .stop = stop,
    .open = open_helper,
    .close = close_helper,
    .flush = flush,
    .draw = draw,
    .finish = finish,
    .lose_device = lose_device,
    .recover = recover,
    .skip_copies = skip_copies,
    .take_complaints = take_complaints,
    .texture_of_page = texture_of_page,
};
