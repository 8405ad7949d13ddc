/* What the tests of Direct3D 11 alone see of their device. */
#ifndef AG_TESTS_GPU_D3D11_DEVICE_H
#define AG_TESTS_GPU_D3D11_DEVICE_H

#include "d3d11_layer.h"

typedef struct d3d11_state {
    ag_d3d11_desc desc;
    ag_d3d11 *helper;
} d3d11_state;

extern d3d11_state d3d11;

/* A texture of the host's, which lasts until the back end is closed. */
ID3D11Texture2D *d3d11_host_texture(D3D11_TEXTURE2D_DESC desc);

#endif
