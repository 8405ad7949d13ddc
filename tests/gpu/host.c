#include "host.h"

const host *find_host(const char *name)
{
    static const host *const hosts[] = {
        &cpu_host,    &mock_host,
#ifdef WITH_VULKAN
        &vulkan_host,
#endif
#ifdef WITH_GL
        &gl_host,     &gles_host,
#endif
    };
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++)
        if (strcmp(hosts[i]->name, name) == 0)
            return hosts[i];
    return NULL;
}
