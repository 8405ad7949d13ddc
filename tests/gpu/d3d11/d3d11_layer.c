#include "d3d11_layer.h"

enum { MOST_QUERIES = 64 };

static struct ended_query {
    ID3D11Asynchronous *query; /* NULL once it has passed */
    uint64_t frame;
} ended[MOST_QUERIES];

void d3d11_layer_reset(void)
{
    layer.faults = (d3d11_faults){0};
    memset(ended, 0, sizeof ended);
}

static void check(bool holds, const char *rule)
{
    if (!holds && !layer.expects_complaints)
        fprintf(stderr, "Direct3D 11 rule broken: %s\n", rule);
    layer.complaints += !holds;
}

/* ---- The device ---- */

static ULONG WINAPI keep_device(ID3D11Device *self)
{
    (void)self;
    return ID3D11Device_AddRef(layer.real_device);
}

static ULONG WINAPI release_device(ID3D11Device *self)
{
    (void)self;
    return ID3D11Device_Release(layer.real_device);
}

/* A reference to the context is counted on the device, where a leak is looked for. */
static void WINAPI get_context(ID3D11Device *self, ID3D11DeviceContext **context)
{
    keep_device(self);
    *context = &layer.context;
}

static ULONG WINAPI release_context(ID3D11DeviceContext *self)
{
    (void)self;
    return release_device(&layer.device);
}

static HRESULT WINAPI get_removed_reason(ID3D11Device *self)
{
    (void)self;
    return layer.faults.removed_for;
}

static D3D_FEATURE_LEVEL WINAPI get_level(ID3D11Device *self)
{
    (void)self;
    return layer.faults.level ? layer.faults.level
                              : ID3D11Device_GetFeatureLevel(layer.real_device);
}

static HRESULT WINAPI check_format(ID3D11Device *self, DXGI_FORMAT format, UINT *support)
{
    (void)self;
    HRESULT result = ID3D11Device_CheckFormatSupport(layer.real_device, format, support);
    *support &= ~layer.faults.lacking_support;
    return result;
}

static UINT block_side(DXGI_FORMAT format)
{
    bool has_blocks = (format >= DXGI_FORMAT_BC1_TYPELESS && format <= DXGI_FORMAT_BC5_SNORM) ||
                      (format >= DXGI_FORMAT_BC6H_TYPELESS && format <= DXGI_FORMAT_BC7_UNORM_SRGB);
    return has_blocks ? 4 : 1;
}

static HRESULT refusal(bool has_no_memory)
{
    if (layer.faults.removed_for)
        return DXGI_ERROR_DEVICE_REMOVED;
    return has_no_memory ? E_OUTOFMEMORY : S_OK;
}

static HRESULT WINAPI create_texture(ID3D11Device *self, const D3D11_TEXTURE2D_DESC *desc,
                                     const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture2D **made)
{
    (void)self;
    check((desc->Width | desc->Height) % block_side(desc->Format) == 0,
          "a texture is whole blocks");
    check((desc->Width | desc->Height) >> (desc->MipLevels - 1), "levels end at one texel");
    if (layer.faults.is_removed_by_next_texture)
        layer.faults.removed_for = DXGI_ERROR_DEVICE_RESET;
    HRESULT refused = refusal(layer.faults.no_storage);
    return refused ? refused : ID3D11Device_CreateTexture2D(layer.real_device, desc, data, made);
}

static HRESULT WINAPI create_view(ID3D11Device *self, ID3D11Resource *resource,
                                  const D3D11_SHADER_RESOURCE_VIEW_DESC *desc,
                                  ID3D11ShaderResourceView **made)
{
    (void)self;
    HRESULT refused = refusal(layer.faults.no_view);
    return refused ? refused
                   : ID3D11Device_CreateShaderResourceView(layer.real_device, resource, desc, made);
}

static HRESULT WINAPI create_query(ID3D11Device *self, const D3D11_QUERY_DESC *desc,
                                   ID3D11Query **made)
{
    (void)self;
    HRESULT refused = refusal(layer.faults.no_query);
    return refused ? refused : ID3D11Device_CreateQuery(layer.real_device, desc, made);
}

/* ---- Uploads and copies ---- */

static void WINAPI get_predicate(ID3D11DeviceContext *self, ID3D11Predicate **predicate,
                                 BOOL *value)
{
    (void)self;
    ID3D11DeviceContext_GetPredication(layer.real_context, predicate, value);
}

static void WINAPI set_predicate(ID3D11DeviceContext *self, ID3D11Predicate *predicate, BOOL value)
{
    (void)self;
    ID3D11DeviceContext_SetPredication(layer.real_context, predicate, value);
}

static void check_not_predicated(void)
{
    ID3D11Predicate *predicate;
    BOOL value;
    get_predicate(&layer.context, &predicate, &value);
    check(!predicate, "a predicate may skip an upload or a copy");
    if (predicate)
        ID3D11Predicate_Release(predicate);
}

static void check_box(ID3D11Resource *resource, UINT subresource, D3D11_BOX box)
{
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D_GetDesc((ID3D11Texture2D *)resource, &desc);
    UINT level = subresource % desc.MipLevels, side = block_side(desc.Format);
    check(subresource < desc.MipLevels * desc.ArraySize, "the subresource exists");
    check(box.left < box.right && box.top < box.bottom && box.front == 0 && box.back == 1,
          "a box is not empty");
    check((box.left | box.top | box.right | box.bottom) % side == 0, "a box is whole blocks");
    check(box.right - side < max(desc.Width >> level, 1) &&
              box.bottom - side < max(desc.Height >> level, 1),
          "a box lies within its level");
}

static void WINAPI update(ID3D11DeviceContext *self, ID3D11Resource *to, UINT subresource,
                          const D3D11_BOX *box, const void *data, UINT pitch, UINT depth_pitch)
{
    (void)self;
    check_not_predicated();
    check_box(to, subresource, *box);
    ID3D11DeviceContext_UpdateSubresource(layer.real_context, to, subresource, box, data, pitch,
                                          depth_pitch);
}

static void WINAPI copy(ID3D11DeviceContext *self, ID3D11Resource *to, UINT subresource, UINT x,
                        UINT y, UINT z, ID3D11Resource *from, UINT from_subresource,
                        const D3D11_BOX *box)
{
    (void)self;
    check_not_predicated();
    check(to != from || subresource != from_subresource, "a copy is between two subresources");
    check_box(from, from_subresource, *box);
    check_box(to, subresource,
              (D3D11_BOX){x, y, z, x + box->right - box->left, y + box->bottom - box->top, 1});
    if (!layer.faults.skip_copies)
        ID3D11DeviceContext_CopySubresourceRegion(layer.real_context, to, subresource, x, y, z,
                                                  from, from_subresource, box);
}

/* ---- Queries ---- */

static struct ended_query *find_ended(const ID3D11Asynchronous *query)
{
    for (struct ended_query *each = ended; each < ended + MOST_QUERIES; each++)
        if (each->query == query)
            return each;
    return NULL;
}

static void WINAPI end_query(ID3D11DeviceContext *self, ID3D11Asynchronous *query)
{
    (void)self;
    check(!find_ended(query), "ending a query again abandons its result");
    struct ended_query *vacant = find_ended(NULL);
    EXPECT(vacant);
    *vacant = (struct ended_query){query, layer.frame};
    ID3D11DeviceContext_End(layer.real_context, query);
}

static HRESULT WINAPI get_data(ID3D11DeviceContext *self, ID3D11Asynchronous *query, void *data,
                               UINT bytes, UINT flags)
{
    (void)self;
    check(flags == D3D11_ASYNC_GETDATA_DONOTFLUSH, "asking without DONOTFLUSH submits commands");
    struct ended_query *asked = find_ended(query);
    check(asked, "a query is asked only after its end");
    if (!asked || layer.faults.query_fails)
        return DXGI_ERROR_INVALID_CALL;
    if (layer.faults.removed_for)
        return S_OK; /* the answer that would do the most harm */
    if (asked->frame > layer.finished_frame)
        return S_FALSE;
    asked->query = NULL;
    HRESULT state;
    while ((state = ID3D11DeviceContext_GetData(layer.real_context, query, data, bytes, 0)) ==
           S_FALSE)
        Sleep(1);
    return state;
}

static ID3D11DeviceVtbl device_methods = {
    .AddRef = keep_device,
    .Release = release_device,
    .GetImmediateContext = get_context,
    .GetDeviceRemovedReason = get_removed_reason,
    .GetFeatureLevel = get_level,
    .CheckFormatSupport = check_format,
    .CreateTexture2D = create_texture,
    .CreateShaderResourceView = create_view,
    .CreateQuery = create_query,
};

static ID3D11DeviceContextVtbl context_methods = {
    .Release = release_context,
    .GetPredication = get_predicate,
    .SetPredication = set_predicate,
    .UpdateSubresource = update,
    .CopySubresourceRegion = copy,
    .End = end_query,
    .GetData = get_data,
};

d3d11_layer layer = {.device = {&device_methods}, .context = {&context_methods}};
