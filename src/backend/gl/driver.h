#ifndef AG_BACKEND_GL_DRIVER_H
#define AG_BACKEND_GL_DRIVER_H

#include "atlasgate/gl.h"
#include "backend/gl/api.h"
#include "backend/gpu/helper.h"
#include "platform/thread.h"

/* A bit for each, so that a set of them is a mask. */
typedef enum ag_gl_api { AG_GL_DESKTOP = 1, AG_GL_ES = 2, AG_GL_WEB = 4 } ag_gl_api;

/* How one API comes by a feature: from a version on, or by an extension, which may be NULL. */
typedef struct ag_gl_way {
    long since;
    const char *extension;
} ag_gl_way;

enum { AG_GL_ALWAYS = 0, AG_GL_NEVER = 1000 };

typedef struct ag_gl_feature {
    ag_gl_way desktop, es, web;
} ag_gl_feature;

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
    long version;            /* 43 for 4.3 */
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

/* context.c */
/* Loads the functions, or refuses the current context. The other four come after it. */
ag_status ag_gl_examine_context(ag_gl *gl);
uint32_t ag_gl_get_number(const ag_gl *gl, GLenum name);
bool ag_gl_has_extension(const ag_gl *gl, const char *name);
ag_gl_way ag_gl_way_to(const ag_gl *gl, const ag_gl_feature *wanted);
bool ag_gl_has(const ag_gl *gl, const ag_gl_feature *wanted);

/* formats.c */
ag_status ag_gl_choose_format(ag_gl *gl);
void ag_gl_choose_copy_mode(ag_gl *gl);

/* state.c */
void ag_gl_enter(ag_gpu *gpu);
void ag_gl_leave(ag_gpu *gpu);
/* Makes the current context's later commands wait for the `newest` fence. */
void ag_gl_wait_for_newest(ag_gl *gl);

/* objects.c */
void *ag_gl_create_texture(ag_gpu *gpu, ag_gpu_extent extent);
/* A texture that is never the host's, so that it may be deleted while in use; or 0. */
GLuint ag_gl_create_temporary(const ag_gl *gl, ag_gpu_extent extent);
void ag_gl_destroy_texture(ag_gpu *gpu, void *texture);
void *ag_gl_create_buffer(ag_gpu *gpu, size_t bytes);
void ag_gl_destroy_buffer(ag_gpu *gpu, void *buffer);

/* transfers.c */
bool ag_gl_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                    ag_gpu_staging staging);

#endif
