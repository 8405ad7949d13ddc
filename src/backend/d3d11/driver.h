#ifndef AG_BACKEND_D3D11_DRIVER_H
#define AG_BACKEND_D3D11_DRIVER_H

#include "atlasgate/d3d11.h"
#include "backend/gpu/helper.h"

#ifndef COBJMACROS
#define COBJMACROS
#endif
#include <d3d11.h>

/* The forms of one format, between which Direct3D copies. */
typedef struct ag_d3d11_forms {
    DXGI_FORMAT typeless, linear, srgb;
} ag_d3d11_forms;

typedef struct ag_d3d11_texture {
    ID3D11Texture2D *texture;
    ID3D11ShaderResourceView *view;
} ag_d3d11_texture;

enum { AG_D3D11_QUERIES = 16 };

struct ag_d3d11 {
    ag_gpu gpu;
    ag_d3d11_desc desc;
    ID3D11DeviceContext *context;
    ag_d3d11_forms forms;
    DXGI_FORMAT format;

    ID3D11Predicate *host_predicate; /* set aside between `enter` and `leave` */
    BOOL host_predicate_value;

    ID3D11Query *queries[AG_D3D11_QUERIES]; /* a ring */
    uint64_t queries_issued, queries_passed;
    bool needs_query; /* a batch has been recorded since the last one */
};

static inline ag_d3d11 *ag_d3d11_of(ag_gpu *gpu)
{
    return AG_CONTAINER(gpu, ag_d3d11, gpu);
}

/* ---- device.c ---- */

/* AG_OK, or AG_DEVICE_LOST with the reason logged. */
ag_status ag_d3d11_check_removal(const ag_d3d11 *d3d11);
ag_status ag_d3d11_check_level(const ag_d3d11 *d3d11);
ag_status ag_d3d11_check(ag_gpu *gpu);

/* ---- fences.c ---- */

ag_status ag_d3d11_create_queries(ag_d3d11 *d3d11);
void ag_d3d11_destroy_queries(ag_d3d11 *d3d11);
/* Puts a query behind the batches that have none, if one is free. */
void ag_d3d11_issue_query(ag_d3d11 *d3d11);
ag_gpu_fence ag_d3d11_fence(ag_gpu *gpu);
ag_status ag_d3d11_test_fence(ag_gpu *gpu, ag_gpu_fence fence);

/* ---- resources.c ---- */

void *ag_d3d11_create_texture(ag_gpu *gpu, ag_gpu_extent extent);
void ag_d3d11_destroy_texture(ag_gpu *gpu, void *texture);
void *ag_d3d11_create_buffer(ag_gpu *gpu, size_t bytes);
void ag_d3d11_destroy_buffer(ag_gpu *gpu, void *buffer);

/* UpdateSubresource() takes its own copy, so staging is plain memory. */
typedef struct ag_d3d11_buffer {
    void *memory;
    size_t bytes;
} ag_d3d11_buffer;

/* ---- commands.c ---- */

void ag_d3d11_enter(ag_gpu *gpu);
void ag_d3d11_leave(ag_gpu *gpu);
bool ag_d3d11_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                       ag_gpu_staging staging);

#endif
