/* Uploads and copies. The immediate context orders them among themselves and against draws, so
 * there are no barriers. They use no binding: of the host's state, only a predicate touches them.
 */
#include "backend/d3d11/driver.h"

#include "base/geometry.h"

void ag_d3d11_enter(ag_gpu *gpu)
{
    ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    ID3D11DeviceContext_GetPredication(d3d11->context, &d3d11->host_predicate,
                                       &d3d11->host_predicate_value);
    if (d3d11->host_predicate)
        ID3D11DeviceContext_SetPredication(d3d11->context, NULL, FALSE);
}

void ag_d3d11_leave(ag_gpu *gpu)
{
    ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    ag_d3d11_issue_query(d3d11);
    if (!d3d11->host_predicate)
        return;
    ID3D11DeviceContext_SetPredication(d3d11->context, d3d11->host_predicate,
                                       d3d11->host_predicate_value);
    ID3D11Predicate_Release(d3d11->host_predicate);
}

static ID3D11Texture2D *texture_of(const ag_gpu_page *page)
{
    return ((const ag_d3d11_texture *)page->texture)->texture;
}

static ID3D11Texture2D *source_of(const ag_gpu_transfer *transfer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the seam carries the pointer as a number. */
    ID3D11Texture2D *hosts = (ID3D11Texture2D *)(uintptr_t)transfer->host_texture;
    return transfer->from ? texture_of(transfer->from) : hosts;
}

static UINT subresource_of(const ag_d3d11 *d3d11, const ag_gpu_page *page, uint32_t level)
{
    return (page ? page->layer : 0) * d3d11->gpu.spec.levels + level;
}

static D3D11_BOX box_of(ag_rect rect)
{
    return (D3D11_BOX){rect.x, rect.y, 0, rect.x + rect.width, rect.y + rect.height, 1};
}

/* Direct3D answers a bad copy with no error: it skips it, or removes the device. */
static const char *problem_with_import(const ag_d3d11 *d3d11, const ag_gpu_transfer *transfer)
{
    D3D11_TEXTURE2D_DESC has;
    ID3D11Texture2D_GetDesc(source_of(transfer), &has);
    ag_d3d11_forms forms = d3d11->forms;
    D3D11_BOX box = box_of(transfer->source);
    if (source_of(transfer) == texture_of(transfer->to))
        return "is the page that it would be copied to";
    if (has.Format != forms.typeless && has.Format != forms.linear && has.Format != forms.srgb)
        return "does not have the atlas's format";
    if (has.SampleDesc.Count > 1)
        return "is multisampled";
    if (has.MipLevels < d3d11->gpu.spec.levels)
        return "has fewer levels than the atlas";
    /* A box may not end within a block, and wine skips one that ends past the level's edge. */
    if (box.right > AG_MAX(has.Width >> transfer->level, 1) ||
        box.bottom > AG_MAX(has.Height >> transfer->level, 1))
        return "does not hold the whole image, in whole blocks, at every level";
    return NULL;
}

static bool can_import(const ag_d3d11 *d3d11, const ag_gpu_transfer *transfers, size_t count)
{
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        const char *problem = transfer->host_texture ? problem_with_import(d3d11, transfer) : NULL;
        if (problem) {
            ag_log(&d3d11->gpu.logger, AG_LOG_WARNING, "a sprite's `texture` %s", problem);
            return false;
        }
    }
    return true;
}

static void upload(const ag_d3d11 *d3d11, const ag_gpu_transfer *transfer, const char *staging)
{
    D3D11_BOX box = box_of(transfer->region);
    ID3D11DeviceContext_UpdateSubresource(
        d3d11->context, (ID3D11Resource *)texture_of(transfer->to),
        subresource_of(d3d11, transfer->to, transfer->level), &box, staging + transfer->offset,
        (UINT)transfer->stride, (UINT)transfer->bytes);
}

static void copy(const ag_d3d11 *d3d11, const ag_gpu_transfer *transfer)
{
    D3D11_BOX box = box_of(transfer->source);
    ID3D11DeviceContext_CopySubresourceRegion(
        d3d11->context, (ID3D11Resource *)texture_of(transfer->to),
        subresource_of(d3d11, transfer->to, transfer->level), transfer->region.x,
        transfer->region.y, 0, (ID3D11Resource *)source_of(transfer),
        subresource_of(d3d11, transfer->from, transfer->level), &box);
}

/* The staging is free again on return, so each batch starts at its beginning, which is in the
 * cache. The ring still bounds what the driver has to keep. */
bool ag_d3d11_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                       ag_gpu_staging staging)
{
    const ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    if (!can_import(d3d11, transfers, count))
        return false;
    void *memory = ((const ag_d3d11_buffer *)staging.buffer)->memory;
    ag_gpu_write_uploads(transfers, count, memory);
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        if (transfer->op->kind == AG_OP_UPLOAD)
            upload(d3d11, transfer, memory);
        else
            copy(d3d11, transfer);
    }
    return true;
}
