/* As with OpenGL, frames are drawn at once, each to a canvas of its own, and it is their fences
 * that are held. */
#include "d3d11_device.h"

#include "../device.h"

d3d11_state d3d11;

enum { MOST_HOST_TEXTURES = 64 };

static struct {
    d3d11_renderer renderer;
    ID3D11Texture2D *target, *readbacks[FRAMES_IN_FLIGHT];
    ID3D11RenderTargetView *target_view;
    ID3D11Texture2D *host_textures[MOST_HOST_TEXTURES];
    uint32_t host_texture_count;
    ULONG own_references; /* to the device, of which each of its objects has one */
    uint8_t canvas[SIDE][SIDE * 4];
} self;

/* ---- The device ---- */

static ID3D11Texture2D *create_texture(const D3D11_TEXTURE2D_DESC *desc)
{
    ID3D11Texture2D *texture;
    EXPECT(SUCCEEDED(ID3D11Device_CreateTexture2D(layer.real_device, desc, NULL, &texture)));
    return texture;
}

static void create_canvases(void)
{
    D3D11_TEXTURE2D_DESC desc = {SIDE,
                                 SIDE,
                                 1,
                                 1,
                                 DXGI_FORMAT_R8G8B8A8_UNORM,
                                 {1, 0},
                                 .BindFlags = D3D11_BIND_RENDER_TARGET};
    self.target = create_texture(&desc);
    EXPECT(SUCCEEDED(ID3D11Device_CreateRenderTargetView(
        layer.real_device, (ID3D11Resource *)self.target, NULL, &self.target_view)));
    ID3D11DeviceContext_OMSetRenderTargets(layer.real_context, 1, &self.target_view, NULL);
    const D3D11_VIEWPORT whole = {0, 0, SIDE, SIDE, 0, 1};
    ID3D11DeviceContext_RSSetViewports(layer.real_context, 1, &whole);
    desc.Usage = D3D11_USAGE_STAGING;
    desc.BindFlags = 0;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        self.readbacks[i] = create_texture(&desc);
}

static ULONG count_references(void)
{
    ID3D11Device_AddRef(layer.real_device);
    return ID3D11Device_Release(layer.real_device);
}

static bool create_device(void)
{
    if (FAILED(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                 D3D11_SDK_VERSION, &layer.real_device, NULL, &layer.real_context)))
        return false;
    d3d11_renderer_create(&self.renderer, layer.real_device);
    create_canvases();
    self.own_references = count_references();
    return true;
}

/* Lets go of all but the device, which it returns. */
static ID3D11Device *abandon_device(void)
{
    ID3D11DeviceContext_ClearState(layer.real_context);
    d3d11_renderer_destroy(&self.renderer);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        ID3D11Texture2D_Release(self.readbacks[i]);
    ID3D11RenderTargetView_Release(self.target_view);
    ID3D11Texture2D_Release(self.target);
    ID3D11DeviceContext_Release(layer.real_context);
    return layer.real_device;
}

static const char *start(bool validate)
{
    (void)validate;
    if (!create_device())
        return NULL;
    static char name[32];
    unsigned level = ID3D11Device_GetFeatureLevel(layer.real_device);
    snprintf(name, sizeof name, "feature level %u_%u", level >> 12, level >> 8 & 0xf);
    return name;
}

static void stop(void)
{
    ID3D11Device *device = abandon_device();
    EXPECT(ID3D11Device_Release(device) == 0);
}

/* ---- The host's textures ---- */

ID3D11Texture2D *d3d11_host_texture(D3D11_TEXTURE2D_DESC desc)
{
    EXPECT(self.host_texture_count < MOST_HOST_TEXTURES);
    return self.host_textures[self.host_texture_count++] = create_texture(&desc);
}

/* A copy, since a sprite may be imported to the very page. */
static uint64_t texture_of_page(uint32_t index)
{
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D *page = ag_d3d11_get_page(d3d11.helper, index).texture;
    ID3D11Texture2D_GetDesc(page, &desc);
    ID3D11Texture2D *copy = d3d11_host_texture(desc);
    ID3D11DeviceContext_CopyResource(layer.real_context, (ID3D11Resource *)copy,
                                     (ID3D11Resource *)page);
    return (uintptr_t)copy;
}

/* Typeless and a render target, as the header allows. */
static ID3D11Texture2D *create_page(void *user, const D3D11_TEXTURE2D_DESC *desc)
{
    uint32_t *left = user;
    if (!*left)
        return NULL;
    --*left;
    D3D11_TEXTURE2D_DESC own = *desc;
    EXPECT(own.Format == DXGI_FORMAT_R8G8B8A8_UNORM);
    own.Format = DXGI_FORMAT_R8G8B8A8_TYPELESS;
    own.BindFlags |= D3D11_BIND_RENDER_TARGET;
    return create_texture(&own);
}

static void destroy_page(void *user, ID3D11Texture2D *texture)
{
    ++*(uint32_t *)user;
    ID3D11Texture2D_Release(texture);
}

/* ---- The back end ---- */

static const ag_backend *create_helper(void)
{
    d3d11_layer_reset();
    d3d11_renderer_reset(&self.renderer);
    return ag_d3d11_create(&d3d11.desc, &d3d11.helper) == AG_OK ? ag_d3d11_backend(d3d11.helper)
                                                                : NULL;
}

static const ag_backend *open_helper(const device_options *options)
{
    layer.frame = layer.finished_frame = 0;
    d3d11.desc = (ag_d3d11_desc){
        .struct_size = sizeof d3d11.desc,
        .flags = options->layered ? AG_D3D11_ARRAY : 0,
        .staging_bytes = options->staging_bytes,
        .copy_mode = options->copy_mode,
        .allocator = options->allocator,
        .logger = options->logger,
        .device = &layer.device,
        .user = options->textures_left,
        .create_texture = options->textures_left ? create_page : NULL,
        .destroy_texture = options->textures_left ? destroy_page : NULL,
    };
    return create_helper();
}

static void close_helper(void)
{
    TRY(ag_d3d11_destroy(d3d11.helper));
    while (self.host_texture_count) {
        ID3D11Texture2D *texture = self.host_textures[--self.host_texture_count];
        ID3D11Texture2D_Release(texture);
    }
    ULONG references = count_references();
    if (references != self.own_references) {
        fprintf(stderr, "the device has %lu references, not %lu\n", references,
                self.own_references);
        layer.complaints++;
    }
    self.own_references = references;
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    layer.frame = frame;
    return ag_atlas_flush(atlas, NULL, NULL);
}

static void draw(const scene *drawn)
{
    ID3D11DeviceContext_ClearRenderTargetView(layer.real_context, self.target_view, (float[4]){0});
    d3d11_renderer_draw(&self.renderer, d3d11.helper, drawn);
    ID3D11DeviceContext_CopyResource(
        layer.real_context, (ID3D11Resource *)self.readbacks[drawn->frame % FRAMES_IN_FLIGHT],
        (ID3D11Resource *)self.target);
}

static const uint8_t *finish(uint64_t frame)
{
    ID3D11Resource *readback = (ID3D11Resource *)self.readbacks[frame % FRAMES_IN_FLIGHT];
    D3D11_MAPPED_SUBRESOURCE mapped;
    EXPECT(SUCCEEDED(
        ID3D11DeviceContext_Map(layer.real_context, readback, 0, D3D11_MAP_READ, 0, &mapped)));
    for (size_t y = 0; y < SIDE; y++)
        memcpy(self.canvas[y], (char *)mapped.pData + y * mapped.RowPitch, sizeof *self.canvas);
    ID3D11DeviceContext_Unmap(layer.real_context, readback, 0);
    layer.finished_frame = frame;
    (void)ag_d3d11_poll(d3d11.helper);
    return (const uint8_t *)self.canvas;
}

static void lose_device(ag_atlas *atlas)
{
    (void)atlas;
    layer.faults.removed_for = DXGI_ERROR_DEVICE_HUNG;
}

/* The pages go to a new device, and nothing may be left of the old one. */
static ag_status recover(ag_atlas *atlas)
{
    ag_d3d11 *old_helper = d3d11.helper;
    ID3D11Device *old_device = abandon_device();
    EXPECT(create_device());
    ag_status status = ag_atlas_recover(atlas, create_helper());

    ID3D11Device *new_device = layer.real_device;
    layer.real_device = old_device;
    TRY(ag_d3d11_destroy(old_helper));
    layer.real_device = new_device;
    EXPECT(ID3D11Device_Release(old_device) == 0);
    return status;
}

static void skip_copies(void)
{
    layer.faults.skip_copies = true;
}

static uint32_t take_complaints(void)
{
    uint32_t complaints = layer.complaints;
    layer.complaints = 0;
    return complaints;
}

const test_device d3d11_device = {
    .name = "d3d11",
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
