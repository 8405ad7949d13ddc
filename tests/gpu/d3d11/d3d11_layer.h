/* The device and context that the helper is given. Wine has no debug layer, ignores predicates and
 * never removes a device, so this one checks each call against Direct3D's rules, holds queries
 * back, and has faults. It has only the methods that the helper may call: one that binds, maps or
 * flushes is NULL. */
#ifndef AG_TESTS_GPU_D3D11_LAYER_H
#define AG_TESTS_GPU_D3D11_LAYER_H

#include "renderers/d3d11_renderer.h"

typedef struct d3d11_faults {
    bool skip_copies;
    bool no_storage, no_view, no_query, query_fails;
    HRESULT removed_for;
    bool is_removed_by_next_texture;
    D3D_FEATURE_LEVEL level; /* if not 0 */
    UINT lacking_support;
} d3d11_faults;

typedef struct d3d11_layer {
    ID3D11Device device;
    ID3D11DeviceContext context;
    ID3D11Device *real_device;
    ID3D11DeviceContext *real_context;

    d3d11_faults faults;
    /* A query is of the frame in which it ends, and does not pass until that has finished. */
    uint64_t frame, finished_frame;
    uint32_t complaints;
    bool expects_complaints; /* so they are not printed */
} d3d11_layer;

extern d3d11_layer layer;

/* Clears the faults, and forgets the queries. */
void d3d11_layer_reset(void);

#endif
