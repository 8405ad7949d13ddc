#include "cli/backend/backend.h"

#include <string.h>

static const struct {
    const char *name, *api, *headers;
    cli_backend *(*open)(const ag_allocator *allocator, failure *why); /* NULL if not built */
} kinds[] = {
    {"cpu", "CPU", NULL, open_cpu_backend},
    {"d3d11", "Direct3D 11", "compiler and headers for Windows",
#ifdef WITH_D3D11
     open_d3d11_backend
#else
     NULL
#endif
    },
    {"vulkan", "Vulkan", "Vulkan headers (libvulkan-dev on Debian)",
#ifdef WITH_VULKAN
     open_vulkan_backend
#else
     NULL
#endif
    },
    {"gl", "OpenGL", "EGL and OpenGL headers (libegl-dev and libgl-dev on Debian)",
#ifdef WITH_GL
     open_gl_backend
#else
     NULL
#endif
    },
    {"sdl-gpu", "SDL_GPU", "headers of SDL 3",
#ifdef WITH_SDL_GPU
     open_sdl_gpu_backend
#else
     NULL
#endif
    },
};

cli_backend *open_backend(const char *name, bool reports_late, const ag_allocator *allocator,
                          failure *why)
{
    if (reports_late && strcmp(name, "cpu") == 0)
        return open_queued_cpu_backend(allocator, why);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(name, kinds[i].name) != 0)
            continue;
        if (kinds[i].open) {
            cli_backend *backend = kinds[i].open(allocator, why);
            if (!backend)
                mention_memory_limit(why);
            return backend;
        }
        describe_failure(
            why, "this build has no %s back end: install the %s and configure with -D%s=enabled",
            kinds[i].api, kinds[i].headers, strcmp(name, "sdl-gpu") == 0 ? "sdl_gpu" : name);
        return NULL;
    }
    describe_failure(why, "--backend is cpu, vulkan, gl, sdl-gpu or d3d11, not '%s'", name);
    return NULL;
}
