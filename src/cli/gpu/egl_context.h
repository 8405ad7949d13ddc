/* OpenGL without a window, through an EGL library that is loaded when it is first needed. */
#ifndef AG_CLI_GPU_EGL_CONTEXT_H
#define AG_CLI_GPU_EGL_CONTEXT_H

#include "cli/common/failure.h"

#define EGL_NO_X11
#include <EGL/egl.h>

typedef struct egl_display {
    PFNEGLGETPROCADDRESSPROC get_proc_address;
    EGLDisplay handle;
} egl_display;

/* The least that will do: a driver may give a later version. */
typedef enum egl_api { EGL_API_OPENGL_3_3, EGL_API_OPENGL_ES_3_0 } egl_api;

/* Opens the first device that has `api`, and makes a context current on it. */
EGLContext egl_open(egl_display *display, egl_api api, failure *why);
/* Destroys the contexts that are left. */
void egl_close(const egl_display *display);

/* NULL if it cannot. `share` may be NULL. */
EGLContext egl_create_context(const egl_display *display, egl_api api, EGLContext share,
                              bool debug);
void egl_destroy_context(const egl_display *display, EGLContext context);
bool egl_make_current(const egl_display *display, EGLContext context);

/* For ag_gl_desc.get_proc_address, with the display as `user`. */
void *egl_find(void *display, const char *name);

#endif
