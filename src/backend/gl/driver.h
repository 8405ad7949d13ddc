#ifndef AG_BACKEND_GL_DRIVER_H
#define AG_BACKEND_GL_DRIVER_H

#include "atlasgate/gl.h"
#include "backend/gpu/helper.h"
#include "platform/thread.h"

#include <GL/glcorearb.h>

/* All are in both OpenGL 4.3 and OpenGL ES 3.2. */
#define AG_GL_FUNCTIONS(X)                                                                         \
    X(BindBuffer, BINDBUFFER)                                                                      \
    X(BindTexture, BINDTEXTURE)                                                                    \
    X(BufferData, BUFFERDATA)                                                                      \
    X(ClientWaitSync, CLIENTWAITSYNC)                                                              \
    X(CompressedTexSubImage2D, COMPRESSEDTEXSUBIMAGE2D)                                            \
    X(CompressedTexSubImage3D, COMPRESSEDTEXSUBIMAGE3D)                                            \
    X(CopyImageSubData, COPYIMAGESUBDATA)                                                          \
    X(DeleteBuffers, DELETEBUFFERS)                                                                \
    X(DeleteSync, DELETESYNC)                                                                      \
    X(DeleteTextures, DELETETEXTURES)                                                              \
    X(FenceSync, FENCESYNC)                                                                        \
    X(Flush, FLUSH)                                                                                \
    X(GenBuffers, GENBUFFERS)                                                                      \
    X(GenTextures, GENTEXTURES)                                                                    \
    X(GetBufferParameteri64v, GETBUFFERPARAMETERI64V)                                              \
    X(GetIntegerv, GETINTEGERV)                                                                    \
    X(GetStringi, GETSTRINGI)                                                                      \
    X(GetTexParameteriv, GETTEXPARAMETERIV)                                                        \
    X(MapBufferRange, MAPBUFFERRANGE)                                                              \
    X(PixelStorei, PIXELSTOREI)                                                                    \
    X(TexParameteri, TEXPARAMETERI)                                                                \
    X(TexStorage2D, TEXSTORAGE2D)                                                                  \
    X(TexStorage3D, TEXSTORAGE3D)                                                                  \
    X(TexSubImage2D, TEXSUBIMAGE2D)                                                                \
    X(TexSubImage3D, TEXSUBIMAGE3D)                                                                \
    X(UnmapBuffer, UNMAPBUFFER)                                                                    \
    X(WaitSync, WAITSYNC)

typedef struct ag_gl_functions {
#define AG_MEMBER(name, NAME) PFNGL##NAME##PROC name;
    AG_GL_FUNCTIONS(AG_MEMBER)
#undef AG_MEMBER
    PFNGLGETGRAPHICSRESETSTATUSPROC GetGraphicsResetStatus; /* NULL if the context lacks it */
} ag_gl_functions;

typedef struct ag_gl_format {
    GLenum internal;
    GLenum channels, type; /* 0 for a block format */
} ag_gl_format;

/* A texture or a buffer. */
typedef struct ag_gl_object {
    GLuint name;
    GLenum target;
} ag_gl_object;

enum { AG_GL_UNPACK_SETTINGS = 11 };

/* What the helper changes, as the host had it. */
typedef struct ag_gl_state {
    GLint texture, array, buffer;
    GLint unpack[AG_GL_UNPACK_SETTINGS];
} ag_gl_state;

struct ag_gl {
    ag_gpu gpu;
    ag_gl_desc desc;
    ag_gl_functions call;
    bool is_es;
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
