#include "device.h"

const test_device *find_device(const char *name)
{
    static const test_device *const devices[] = {
        &cpu_device,     &mock_device,
#ifdef WITH_D3D11
        &d3d11_device,
#endif
#ifdef WITH_VULKAN
        &vulkan_device,
#endif
#ifdef WITH_GL
        &gl_device,      &gles_device, &gl33_device, &gles30_device, &gles31_device,
#endif
#ifdef WITH_SDL_GPU
        &sdl_gpu_device,
#endif
    };
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        if (strcmp(devices[i]->name, name) == 0)
            return devices[i];
    return NULL;
}
