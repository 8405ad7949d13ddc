#include "cli/backend.h"

#include <string.h>

#ifndef WITH_VULKAN
cli_backend *open_vulkan_backend(const ag_allocator *allocator, failure *why)
{
    (void)allocator;
    describe_failure(why, "this build has no Vulkan back end: install the Vulkan headers "
                          "(libvulkan-dev on Debian) and configure with -Dvulkan=enabled");
    return NULL;
}
#endif

#ifndef WITH_GL
cli_backend *open_gl_backend(const ag_allocator *allocator, failure *why)
{
    (void)allocator;
    describe_failure(why, "this build has no OpenGL back end: install the EGL and OpenGL headers "
                          "(libegl-dev and libgl-dev on Debian) and configure with -Dgl=enabled");
    return NULL;
}
#endif

cli_backend *open_backend(const char *name, const ag_allocator *allocator, failure *why)
{
    if (strcmp(name, "cpu") == 0)
        return open_cpu_backend(allocator, why);
    if (strcmp(name, "vulkan") == 0)
        return open_vulkan_backend(allocator, why);
    if (strcmp(name, "gl") == 0)
        return open_gl_backend(allocator, why);
    describe_failure(why, "--backend is cpu, vulkan or gl, not '%s'", name);
    return NULL;
}
