#include "atlasgate/d3d11.h"
#include "cli/backend/backend.h"
#include "cli/gpu/readback.h"

#define COBJMACROS
#include <d3d11.h>
#include <stdlib.h>
#include <string.h>

typedef struct d3d11_backend {
    cli_backend base;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ag_d3d11 *d3d11;
    ID3D11Resource *staging; /* a page is read through it */
    UINT staging_width, staging_height;
    uint8_t *pixels;
    size_t capacity;
} d3d11_backend;

static bool holds(HRESULT result, const char *action, failure *why)
{
    return SUCCEEDED(result) ||
           FAIL(why, "Direct3D 11 cannot %s (0x%08lx)", action, (unsigned long)result);
}

/* A round ends when the staging is full, so there may be several. */
static bool finish(cli_backend *backend, failure *why)
{
    const d3d11_backend *self = (d3d11_backend *)backend;
    for (;; SwitchToThread()) {
        backend->seam->drain(backend->seam->user);
        ID3D11DeviceContext_Flush(self->context);
        ag_status status = ag_d3d11_poll(self->d3d11);
        if (status != AG_PENDING)
            return status == AG_OK || FAIL(why, "the Direct3D 11 device was lost");
    }
}

static bool reserve_staging(d3d11_backend *self, ID3D11Texture2D *page, failure *why)
{
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D_GetDesc(page, &desc);
    if (self->staging && desc.Width == self->staging_width && desc.Height == self->staging_height)
        return true;
    if (self->staging)
        ID3D11Resource_Release(self->staging);
    desc.Usage = D3D11_USAGE_STAGING;
    desc.BindFlags = 0;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ID3D11Texture2D *made = NULL;
    HRESULT result = ID3D11Device_CreateTexture2D(self->device, &desc, NULL, &made);
    self->staging = (ID3D11Resource *)made;
    self->staging_width = desc.Width;
    self->staging_height = desc.Height;
    return holds(result, "make a texture to read through", why);
}

/* Copies the box around these rectangles, which are on one page, to the same place in staging. */
static bool stage(d3d11_backend *self, const readback *reads, const readback *end, failure *why)
{
    ag_d3d11_page page = ag_d3d11_get_page(self->d3d11, reads->page_index);
    if (!page.id)
        return FAIL(why, MISSING_PAGE, reads->page_index);
    if (!reserve_staging(self, page.texture, why))
        return false;
    D3D11_BOX box = {.left = UINT_MAX, .top = UINT_MAX, .back = 1};
    for (const readback *read = reads; read < end; read++) {
        box.left = min(box.left, read->rect.x);
        box.top = min(box.top, read->rect.y);
        box.right = max(box.right, read->rect.x + read->rect.width);
        box.bottom = max(box.bottom, read->rect.y + read->rect.height);
    }
    ID3D11DeviceContext_CopySubresourceRegion(self->context, self->staging, 0, box.left, box.top, 0,
                                              (ID3D11Resource *)page.texture, 0, &box);
    return true;
}

/* Puts the rectangles of one page at `*next`, and moves that past them. */
static bool read_page(d3d11_backend *self, readback *reads, const readback *end, uint8_t **next,
                      failure *why)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    if (!stage(self, reads, end, why) ||
        !holds(ID3D11DeviceContext_Map(self->context, self->staging, 0, D3D11_MAP_READ, 0, &mapped),
               "read a page", why))
        return false;
    for (readback *read = reads; read < end; read++) {
        const uint8_t *left = (uint8_t *)mapped.pData + (size_t)read->rect.x * TEXEL_BYTES;
        size_t bytes = place_readback(read, *next);
        for (size_t row = 0; row < read->rect.height; row++)
            memcpy(*next + row * read->stride, left + (read->rect.y + row) * mapped.RowPitch,
                   read->stride);
        *next += bytes;
    }
    ID3D11DeviceContext_Unmap(self->context, self->staging, 0);
    return true;
}

static bool read_back(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    d3d11_backend *self = (d3d11_backend *)backend;
    size_t bytes = readback_bytes(reads, count);
    if (bytes > self->capacity) {
        free(self->pixels);
        self->pixels = malloc(bytes);
        self->capacity = self->pixels ? bytes : 0;
        if (!self->pixels)
            return FAIL(why, "no memory to read back %zu bytes", bytes);
    }
    uint8_t *next = self->pixels;
    for (readback *first = reads, *end = reads; first < reads + count; first = end) {
        while (end < reads + count && end->page_index == first->page_index)
            end++;
        if (!read_page(self, first, end, &next, why))
            return false;
    }
    return true;
}

static void close_backend(cli_backend *backend)
{
    d3d11_backend *self = (d3d11_backend *)backend;
    ag_d3d11_destroy(self->d3d11);
    if (self->staging)
        ID3D11Resource_Release(self->staging);
    if (self->device) {
        ID3D11DeviceContext_Release(self->context);
        ID3D11Device_Release(self->device);
    }
    free(self->pixels);
    free(self);
}

/* Without a GPU, Windows still has its software device. */
static bool create_device(d3d11_backend *self, failure *why)
{
    HMODULE library = LoadLibraryExA("d3d11.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    FARPROC found = library ? GetProcAddress(library, "D3D11CreateDevice") : NULL;
    if (!found)
        return FAIL(why, "this system has no d3d11.dll");
    PFN_D3D11_CREATE_DEVICE create = (PFN_D3D11_CREATE_DEVICE)(void (*)(void))found;
    const D3D_DRIVER_TYPE types[] = {D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP};
    HRESULT result = E_FAIL;
    for (size_t i = 0; i < sizeof types / sizeof *types && FAILED(result); i++)
        result = create(NULL, types[i], NULL, 0, NULL, 0, D3D11_SDK_VERSION, &self->device, NULL,
                        &self->context);
    return SUCCEEDED(result) ||
           FAIL(why, "there is no Direct3D 11 device (0x%08lx); wine needs a display and OpenGL",
                (unsigned long)result);
}

static bool create_helper(d3d11_backend *self, const ag_allocator *allocator, failure *why)
{
    ag_d3d11_desc desc = {
        .struct_size = sizeof desc,
        .allocator = allocator,
        .logger = &(ag_logger){.write = print_device_message},
        .device = self->device,
    };
    return succeeded("create the Direct3D 11 back end", ag_d3d11_create(&desc, &self->d3d11), why);
}

cli_backend *open_d3d11_backend(const ag_allocator *allocator, failure *why)
{
    d3d11_backend *self = calloc(1, sizeof *self);
    if (!self) {
        describe_failure(why, "no memory for the Direct3D 11 back end");
        return NULL;
    }
    if (!create_device(self, why) || !create_helper(self, allocator, why)) {
        close_backend(&self->base);
        return NULL;
    }
    self->base = (cli_backend){.seam = ag_d3d11_backend(self->d3d11),
                               .finish = finish,
                               .read = read_back,
                               .close = close_backend};
    return &self->base;
}
