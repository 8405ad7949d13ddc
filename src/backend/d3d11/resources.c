/* Textures with their views, and staging. */
#include "backend/d3d11/driver.h"

static HRESULT create_storage(const ag_d3d11 *d3d11, ag_gpu_extent extent, ID3D11Texture2D **made)
{
    const D3D11_TEXTURE2D_DESC desc = {
        .Width = extent.width,
        .Height = extent.height,
        .MipLevels = d3d11->gpu.spec.levels,
        .ArraySize = extent.layers ? extent.layers : 1,
        .Format = d3d11->format,
        .SampleDesc.Count = 1,
        .Usage = D3D11_USAGE_DEFAULT,
        .BindFlags = D3D11_BIND_SHADER_RESOURCE,
    };
    if (!d3d11->desc.create_texture)
        return ID3D11Device_CreateTexture2D(d3d11->desc.device, &desc, NULL, made);
    *made = d3d11->desc.create_texture(d3d11->desc.user, &desc);
    return *made ? S_OK : E_OUTOFMEMORY;
}

static void destroy_storage(const ag_d3d11 *d3d11, ID3D11Texture2D *texture)
{
    if (d3d11->desc.destroy_texture)
        d3d11->desc.destroy_texture(d3d11->desc.user, texture);
    else
        ID3D11Texture2D_Release(texture);
}

/* Described in full, since the texture may be typeless, or an array of one. */
static HRESULT create_view(const ag_d3d11 *d3d11, uint32_t layers, ag_d3d11_texture *made)
{
    D3D11_SHADER_RESOURCE_VIEW_DESC desc = {.Format = d3d11->format};
    UINT levels = d3d11->gpu.spec.levels;
    if (layers) {
        desc.ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2DARRAY;
        desc.Texture2DArray = (D3D11_TEX2D_ARRAY_SRV){.MipLevels = levels, .ArraySize = layers};
    } else {
        desc.ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2D;
        desc.Texture2D = (D3D11_TEX2D_SRV){.MipLevels = levels};
    }
    return ID3D11Device_CreateShaderResourceView(
        d3d11->desc.device, (ID3D11Resource *)made->texture, &desc, &made->view);
}

void *ag_d3d11_create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    const ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    ag_d3d11_texture *made = ag_alloc(&gpu->heap, sizeof *made);
    if (!made)
        return NULL;
    const char *lacking = "storage";
    HRESULT result = create_storage(d3d11, extent, &made->texture);
    if (SUCCEEDED(result)) {
        result = create_view(d3d11, extent.layers, made);
        if (SUCCEEDED(result))
            return made;
        lacking = "view";
        destroy_storage(d3d11, made->texture);
    }
    ag_free(&gpu->heap, made, sizeof *made);
    ag_log(&gpu->logger, AG_LOG_WARNING, "no %s for a texture of %ux%ux%u (0x%08lx)", lacking,
           extent.width, extent.height, extent.layers ? extent.layers : 1, (unsigned long)result);
    /* Sprites that are lost keep their handles, and those that fail do not. */
    if (ag_d3d11_check_removal(d3d11) != AG_OK)
        ag_gpu_lose(gpu);
    return NULL;
}

void ag_d3d11_destroy_texture(ag_gpu *gpu, void *texture)
{
    ag_d3d11_texture *own = texture;
    ID3D11ShaderResourceView_Release(own->view);
    destroy_storage(ag_d3d11_of(gpu), own->texture);
    ag_free(&gpu->heap, own, sizeof *own);
}

void *ag_d3d11_create_buffer(ag_gpu *gpu, size_t bytes)
{
    ag_d3d11_buffer *buffer = ag_alloc(&gpu->heap, sizeof *buffer);
    if (buffer)
        *buffer = (ag_d3d11_buffer){ag_alloc(&gpu->heap, bytes), bytes};
    if (buffer && buffer->memory)
        return buffer;
    ag_log(&gpu->logger, AG_LOG_WARNING, "no memory for %zu bytes of staging", bytes);
    ag_free(&gpu->heap, buffer, sizeof *buffer);
    return NULL;
}

void ag_d3d11_destroy_buffer(ag_gpu *gpu, void *buffer)
{
    ag_d3d11_buffer *own = buffer;
    ag_free(&gpu->heap, own->memory, own->bytes);
    ag_free(&gpu->heap, own, sizeof *own);
}
