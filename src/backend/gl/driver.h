#ifndef AG_BACKEND_GL_DRIVER_H
#define AG_BACKEND_GL_DRIVER_H

#include "atlasgate/gl.h"
#include "backend/gl/api.h"
#include "backend/gpu/helper.h"
#include "platform/thread.h"

/* A bit for each, so that a set of them is a mask. */
typedef enum ag_gl_api { AG_GL_DESKTOP = 1, AG_GL_ES = 2, AG_GL_WEB = 4 } ag_gl_api;

typedef struct ag_gl_format {
    GLenum internal;
    GLenum channels, type; /* 0 for a block format */
} ag_gl_format;

/* A texture or a buffer. */
typedef struct ag_gl_object {
    GLuint name;
    GLenum target;
    /* WebGL cannot map a buffer, so there one is plain memory, for one batch at a time. */
    char *memory;
    size_t capacity;
} ag_gl_object;

enum { AG_GL_UNPACK_SETTINGS = 13 };

/* What the helper changes, as it is to be left. */
typedef struct ag_gl_state {
    GLint active_unit;
    GLint texture, array; /* on the helper's unit */
    GLint buffer, framebuffer;
    GLint unpack[AG_GL_UNPACK_SETTINGS];
} ag_gl_state;

struct ag_gl {
    ag_gpu gpu;
    ag_gl_desc desc;
    ag_gl_functions call; /* those that the context does not offer are NULL */
    ag_gl_api api;
    bool has_block_settings; /* GL_UNPACK_COMPRESSED_BLOCK_... */
    GLenum unit;             /* the last texture unit, which the helper works on */
    ag_gl_format format;
    ag_gl_state host_state;

    ag_mutex lock; /* keeps `newest` from being deleted under ag_gl_sync() */
    GLsync newest; /* with AG_GL_SHARED, the last fence, until it has passed */
};

static inline ag_gl *ag_gl_of(ag_gpu *gpu)
{
    return AG_CONTAINER(gpu, ag_gl, gpu);
}

/* The functions of ag_gpu_driver: in context.c, */
ag_status ag_gl_check(ag_gpu *gpu);

/* and in commands.c. */
void ag_gl_enter(ag_gpu *gpu);
void ag_gl_leave(ag_gpu *gpu);
void *ag_gl_create_texture(ag_gpu *gpu, ag_gpu_extent extent);
void ag_gl_destroy_texture(ag_gpu *gpu, void *texture);
void *ag_gl_create_buffer(ag_gpu *gpu, size_t bytes);
void ag_gl_destroy_buffer(ag_gpu *gpu, void *buffer);
bool ag_gl_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                    ag_gpu_staging staging);

/* Makes the current context's later commands wait for the `newest` fence. */
void ag_gl_wait_for_newest(ag_gl *gl);

#endif
