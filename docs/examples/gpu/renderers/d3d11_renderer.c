#include "d3d11_renderer.h"

#include <d3dcompiler.h>

#define MUST(call) EXPECT(SUCCEEDED(call))

extern const char sprite_hlsl[]; /* the build makes it from the file */

static ID3DBlob *compile(const char *entry, const char *target, const char *define)
{
    ID3DBlob *code, *messages = NULL;
    const D3D_SHADER_MACRO macros[] = {{define, "1"}, {NULL, NULL}};
    HRESULT result = D3DCompile(sprite_hlsl, strlen(sprite_hlsl), "sprite.hlsl", macros, NULL,
                                entry, target, 0, 0, &code, &messages);
    if (messages) {
        fputs(ID3D10Blob_GetBufferPointer(messages), stderr);
        ID3D10Blob_Release(messages);
    }
    MUST(result);
    return code;
}

static void create_shaders(d3d11_renderer *renderer, ID3D11Device *device)
{
    static const D3D11_INPUT_ELEMENT_DESC inputs[] = {
        {"HANDLE", 0, DXGI_FORMAT_R32G32_UINT, 0, offsetof(quad, sprite),
         D3D11_INPUT_PER_INSTANCE_DATA, 1},
        {"CORNERS", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(quad, x0),
         D3D11_INPUT_PER_INSTANCE_DATA, 1},
    };
    ID3DBlob *code = compile("vertex", "vs_4_0", NULL);
    MUST(ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(code),
                                         ID3D10Blob_GetBufferSize(code), NULL,
                                         &renderer->vertex_shader));
    MUST(ID3D11Device_CreateInputLayout(device, inputs, 2, ID3D10Blob_GetBufferPointer(code),
                                        ID3D10Blob_GetBufferSize(code), &renderer->layout));
    ID3D10Blob_Release(code);
    for (int layered = 0; layered < 2; layered++) {
        code = compile("pixel", "ps_4_0", layered ? "ARRAY" : NULL);
        MUST(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(code),
                                            ID3D10Blob_GetBufferSize(code), NULL,
                                            &renderer->pixel_shaders[layered]));
        ID3D10Blob_Release(code);
    }
}

static void create_table(d3d11_renderer *renderer, ID3D11Device *device)
{
    const D3D11_TEXTURE2D_DESC table = {
        .Width = 2,
        .Height = TABLE_ROWS,
        .MipLevels = 1,
        .ArraySize = 1,
        .Format = DXGI_FORMAT_R32G32B32A32_TYPELESS,
        .SampleDesc.Count = 1,
        .BindFlags = D3D11_BIND_SHADER_RESOURCE,
    };
    MUST(ID3D11Device_CreateTexture2D(device, &table, NULL, &renderer->table));
    for (int floats = 0; floats < 2; floats++) {
        const D3D11_SHADER_RESOURCE_VIEW_DESC view = {
            .Format = floats ? DXGI_FORMAT_R32G32B32A32_FLOAT : DXGI_FORMAT_R32G32B32A32_UINT,
            .ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2D,
            .Texture2D.MipLevels = 1,
        };
        MUST(ID3D11Device_CreateShaderResourceView(device, (ID3D11Resource *)renderer->table, &view,
                                                   &renderer->table_views[floats]));
    }
}

static ID3D11Buffer *create_buffer(ID3D11Device *device, UINT bytes, UINT use)
{
    ID3D11Buffer *buffer;
    const D3D11_BUFFER_DESC desc = {.ByteWidth = bytes, .BindFlags = use};
    MUST(ID3D11Device_CreateBuffer(device, &desc, NULL, &buffer));
    return buffer;
}

void d3d11_renderer_create(d3d11_renderer *renderer, ID3D11Device *device)
{
    static const D3D11_RASTERIZER_DESC both_sides = {
        .FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    static const D3D11_SAMPLER_DESC smooth = {
        .Filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR,
        .AddressU = D3D11_TEXTURE_ADDRESS_CLAMP,
        .AddressV = D3D11_TEXTURE_ADDRESS_CLAMP,
        .AddressW = D3D11_TEXTURE_ADDRESS_CLAMP,
        .ComparisonFunc = D3D11_COMPARISON_NEVER,
        .MaxLOD = D3D11_FLOAT32_MAX,
    };
    ID3D11Device_GetImmediateContext(device, &renderer->context);
    create_shaders(renderer, device);
    create_table(renderer, device);
    MUST(ID3D11Device_CreateRasterizerState(device, &both_sides, &renderer->rasterizer));
    MUST(ID3D11Device_CreateSamplerState(device, &smooth, &renderer->sampler));
    renderer->quads = create_buffer(device, MOST_QUADS * sizeof(quad), D3D11_BIND_VERTEX_BUFFER);
    renderer->constants = create_buffer(device, 16, D3D11_BIND_CONSTANT_BUFFER);
    d3d11_renderer_reset(renderer);
}

void d3d11_renderer_destroy(d3d11_renderer *renderer)
{
    for (int i = 0; i < 2; i++) {
        ID3D11PixelShader_Release(renderer->pixel_shaders[i]);
        ID3D11ShaderResourceView_Release(renderer->table_views[i]);
    }
    ID3D11VertexShader_Release(renderer->vertex_shader);
    ID3D11InputLayout_Release(renderer->layout);
    ID3D11RasterizerState_Release(renderer->rasterizer);
    ID3D11SamplerState_Release(renderer->sampler);
    ID3D11Buffer_Release(renderer->quads);
    ID3D11Buffer_Release(renderer->constants);
    ID3D11Texture2D_Release(renderer->table);
    ID3D11DeviceContext_Release(renderer->context);
}

static void update(const d3d11_renderer *renderer, void *resource, const D3D11_BOX *box,
                   const void *data)
{
    ID3D11DeviceContext_UpdateSubresource(renderer->context, resource, 0, box, data,
                                          sizeof(ag_table_row), 0);
}

void d3d11_renderer_reset(d3d11_renderer *renderer)
{
    memset(renderer->rows, 0, sizeof renderer->rows);
    renderer->epoch = 0;
    update(renderer, renderer->table, NULL, renderer->rows);
}

/* Sends only the rows that changed since the last frame. */
static void update_table(d3d11_renderer *renderer, const ag_snapshot *snapshot)
{
    ag_row_range dirty[8];
    size_t count = sizeof dirty / sizeof *dirty;
    TRY(ag_snapshot_update_table(snapshot, renderer->rows, TABLE_ROWS, &renderer->epoch, dirty,
                                 &count));
    for (size_t i = 0; i < count; i++) {
        const D3D11_BOX box = {0, dirty[i].first, 0, 2, dirty[i].first + dirty[i].count, 1};
        update(renderer, renderer->table, &box, &renderer->rows[dirty[i].first]);
    }
}

static void set_pipeline(const d3d11_renderer *renderer, bool layered)
{
    ID3D11DeviceContext *context = renderer->context;
    const UINT stride = sizeof(quad), offset = 0;
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    ID3D11DeviceContext_IASetInputLayout(context, renderer->layout);
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &renderer->quads, &stride, &offset);
    ID3D11DeviceContext_VSSetShader(context, renderer->vertex_shader, NULL, 0);
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &renderer->constants);
    ID3D11DeviceContext_VSSetShaderResources(context, 0, 2, renderer->table_views);
    ID3D11DeviceContext_RSSetState(context, renderer->rasterizer);
    ID3D11DeviceContext_PSSetShader(context, renderer->pixel_shaders[layered], NULL, 0);
    ID3D11DeviceContext_PSSetSamplers(context, 0, 1, &renderer->sampler);
}

void d3d11_renderer_draw(d3d11_renderer *renderer, const ag_d3d11 *d3d11, const scene *drawn)
{
    ID3D11DeviceContext *context = renderer->context;
    const D3D11_BOX quads = {0, 0, 0, drawn->quad_count * (UINT)sizeof(quad), 1, 1};
    update(renderer, renderer->quads, &quads, drawn->quads);
    update_table(renderer, drawn->snapshot);
    set_pipeline(renderer, drawn->layered);
    for (uint32_t index = 0; index < (drawn->layered ? 1 : MOST_PAGES); index++) {
        ag_d3d11_page page = ag_d3d11_get_page(d3d11, index);
        if (!page.view)
            continue;
        update(renderer, renderer->constants, NULL,
               (uint32_t[4]){drawn->layered ? EVERY_PAGE : index});
        ID3D11DeviceContext_PSSetShaderResources(context, 2, 1, &page.view);
        ID3D11DeviceContext_DrawInstanced(context, 4, drawn->quad_count, 0, 0);
    }
    /* A texture that is still bound cannot be freed. */
    ID3D11DeviceContext_PSSetShaderResources(context, 2, 1, &(ID3D11ShaderResourceView *){NULL});
}
