#include "atlasgate/gl.h"
#include "cli/backend/backend.h"
#include "cli/gpu/egl_context.h"
#include "cli/gpu/readback.h"

#include <GL/glcorearb.h>
#include <stdlib.h>

#define GL(name, NAME) ((PFNGL##NAME##PROC)self->display.get_proc_address("gl" #name))

typedef struct gl_backend {
    cli_backend base;
    egl_display display;
    ag_gl *gl;
    GLuint framebuffer;
    uint8_t *pixels;
    size_t capacity;
} gl_backend;

static bool has_no_error(const gl_backend *self, failure *why)
{
    GLenum error = GL(GetError, GETERROR)();
    if (error == GL_OUT_OF_MEMORY)
        return FAIL(why, "the OpenGL device is out of memory");
    return error == GL_NO_ERROR || FAIL(why, "OpenGL failed with error 0x%04x", error);
}

/* A round ends when the staging ring is full, so there may be several. */
static bool finish(cli_backend *backend, failure *why)
{
    const gl_backend *self = (gl_backend *)backend;
    for (;;) {
        backend->seam->drain(backend->seam->user);
        GL(Finish, FINISH)();
        ag_status status = ag_gl_poll(self->gl);
        if (!has_no_error(self, why))
            return false;
        if (status != AG_PENDING)
            return status == AG_OK || FAIL(why, "the OpenGL context was lost");
    }
}

static bool read_back(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    gl_backend *self = (gl_backend *)backend;
    size_t bytes = readback_bytes(reads, count);
    if (bytes > self->capacity) {
        free(self->pixels);
        self->pixels = malloc(bytes);
        self->capacity = self->pixels ? bytes : 0;
        if (!self->pixels)
            return FAIL(why, "no memory to read back %zu bytes", bytes);
    }
    PFNGLFRAMEBUFFERTEXTURE2DPROC attach = GL(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D);
    PFNGLREADPIXELSPROC read_pixels = GL(ReadPixels, READPIXELS);
    uint8_t *next = self->pixels;
    for (readback *read = reads; read < reads + count; read++) {
        if (read == reads || read->page_index != read[-1].page_index) {
            ag_gl_page page = ag_gl_get_page(self->gl, read->page_index);
            if (!page.id)
                return FAIL(why, MISSING_PAGE, read->page_index);
            attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, page.texture, 0);
        }
        ag_rect rect = read->rect;
        read_pixels((GLint)rect.x, (GLint)rect.y, (GLsizei)rect.width, (GLsizei)rect.height,
                    GL_RGBA, GL_UNSIGNED_BYTE, next);
        next += place_readback(read, next);
    }
    attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
    return has_no_error(self, why);
}

static void close_backend(cli_backend *backend)
{
    gl_backend *self = (gl_backend *)backend;
    ag_gl_destroy(self->gl);
    egl_close(&self->display);
    free(self->pixels);
    free(self);
}

/* Many small devices have only OpenGL ES. */
static bool open_context(egl_display *display, failure *why)
{
    failure ignored;
    return egl_open(display, EGL_API_OPENGL_3_3, why) ||
           egl_open(display, EGL_API_OPENGL_ES_3_0, &ignored);
}

cli_backend *open_gl_backend(const ag_allocator *allocator, failure *why)
{
    gl_backend *self = calloc(1, sizeof *self);
    if (!self)
        describe_failure(why, "no memory for the OpenGL back end");
    if (!self || !open_context(&self->display, why)) {
        free(self);
        return NULL;
    }
    ag_gl_desc desc = {
        .struct_size = sizeof desc,
        .allocator = allocator,
        .logger = &(ag_logger){.write = print_device_message},
        .user = &self->display,
        .get_proc_address = egl_find,
    };
    if (!succeeded("create the OpenGL back end", ag_gl_create(&desc, &self->gl), why)) {
        close_backend(&self->base);
        return NULL;
    }
    GL(GenFramebuffers, GENFRAMEBUFFERS)(1, &self->framebuffer);
    GL(BindFramebuffer, BINDFRAMEBUFFER)(GL_READ_FRAMEBUFFER, self->framebuffer);
    self->base =
        (cli_backend){ag_gl_backend(self->gl), finish, read_back, close_backend, NULL, NULL};
    return &self->base;
}
