#include "cli/gpu/egl_context.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <string.h>

#define EGL(name, NAME) ((PFNEGL##NAME##PROC)display->get_proc_address("egl" #name))

enum { MOST_DEVICES = 32 };

void *egl_find(void *display, const char *name)
{
    void (*function)(void) = ((egl_display *)display)->get_proc_address(name);
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

EGLContext egl_create_context(const egl_display *display, egl_api api, EGLContext share, bool debug)
{
    bool es = api == EGL_API_OPENGL_ES_3_0;
    const EGLint attributes[][2] = {
        {EGL_CONTEXT_MAJOR_VERSION, 3},
        {EGL_CONTEXT_MINOR_VERSION, es ? 0 : 3},
        {EGL_CONTEXT_OPENGL_DEBUG, debug},
        {EGL_NONE},
    };
    if (!EGL(BindAPI, BINDAPI)(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
        return NULL;
    return EGL(CreateContext, CREATECONTEXT)(display->handle, EGL_NO_CONFIG_KHR, share,
                                             (const EGLint *)attributes);
}

void egl_destroy_context(const egl_display *display, EGLContext context)
{
    EGL(DestroyContext, DESTROYCONTEXT)(display->handle, context);
}

bool egl_make_current(const egl_display *display, EGLContext context)
{
    return EGL(MakeCurrent, MAKECURRENT)(display->handle, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

void egl_close(const egl_display *display)
{
    egl_make_current(display, NULL);
    EGL(Terminate, TERMINATE)(display->handle);
}

static EGLContext try_platform(egl_display *display, EGLenum platform, void *native, egl_api api)
{
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display = EGL(GetPlatformDisplayEXT, GETPLATFORMDISPLAYEXT);
    display->handle = get_display ? get_display(platform, native, NULL) : NULL;
    if (!display->handle || !EGL(Initialize, INITIALIZE)(display->handle, NULL, NULL))
        return NULL;
    EGLContext context = egl_create_context(display, api, NULL, false);
    if (context && egl_make_current(display, context))
        return context;
    egl_close(display);
    return NULL;
}

EGLContext egl_open(egl_display *display, egl_api api, failure *why)
{
    /* It is never unloaded: drivers leave threads and exit handlers behind. */
    void *library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, "eglGetProcAddress") : NULL;
    if (!entry) {
        describe_failure(why, "cannot load EGL (libegl1 on Debian): %s", dlerror());
        return NULL;
    }
    memcpy(&display->get_proc_address, &entry, sizeof entry);

    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC query_devices = EGL(QueryDevicesEXT, QUERYDEVICESEXT);
    if (!query_devices || !query_devices(MOST_DEVICES, devices, &count))
        count = 0;
    EGLContext context = NULL;
    for (EGLint i = 0; i < count && !context; i++)
        context = try_platform(display, EGL_PLATFORM_DEVICE_EXT, devices[i], api);
    if (!context)
        context = try_platform(display, EGL_PLATFORM_SURFACELESS_MESA, NULL, api);
    if (!context)
        describe_failure(why,
                         "no EGL driver offers %s: install your GPU's, or Mesa's (libegl-mesa0 and "
                         "libgl1-mesa-dri on Debian)",
                         api == EGL_API_OPENGL_3_3 ? "OpenGL 3.3" : "OpenGL ES 3.0");
    return context;
}
