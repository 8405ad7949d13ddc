/* Draws a scene's quads with Direct3D 11, to the render target and viewport that are set. */
#ifndef D3D11_RENDERER_H
#define D3D11_RENDERER_H

#include "scene.h"

#include <atlasgate/d3d11.h>

#define COBJMACROS
#include <d3d11.h>

/* The context orders an update after the draws before it, so one table serves every frame. */
typedef struct d3d11_renderer {
    ID3D11DeviceContext *context;
    ID3D11VertexShader *vertex_shader;
    ID3D11PixelShader *pixel_shaders[2]; /* for a page, and for an array */
    ID3D11InputLayout *layout;
    ID3D11RasterizerState *rasterizer;
    ID3D11SamplerState *sampler;
    ID3D11Buffer *quads, *constants;
    ID3D11Texture2D *table;
    ID3D11ShaderResourceView *table_views[2];
    uint64_t epoch;
    ag_table_row rows[TABLE_ROWS];
} d3d11_renderer;

void d3d11_renderer_create(d3d11_renderer *renderer, ID3D11Device *device);
void d3d11_renderer_destroy(d3d11_renderer *renderer);
/** Empties the table, for another atlas. */
void d3d11_renderer_reset(d3d11_renderer *renderer);
void d3d11_renderer_draw(d3d11_renderer *renderer, const ag_d3d11 *d3d11, const scene *drawn);

#endif
