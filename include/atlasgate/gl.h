/* The back end for OpenGL 3.3, OpenGL ES 3.0, WebGL 2 and later, in libatlasgate-gl. It needs no
 * GL header.
 *
 * A frame:  add what is missing;  ag_atlas_flush();  acquire a snapshot and draw;  tick;  swap.
 *
 * A flush issues the atlas's uploads and copies, so call it every frame. The helper leaves all GL
 * state as it found it, never waits, and never calls glGetError() or glGetGraphicsResetStatus().
 *
 * Without glCopyImageSubData() it copies from a framebuffer. A format that no framebuffer can have,
 * such as a block format, is then never copied, and the logger hears so: see AG_COPY_NEVER. Once
 * there is an atlas, ag_gl_backend()->copy_mode is the mode in use.
 *
 * ag_sprite_desc.texture is the name of a complete GL_TEXTURE_2D, whose texels are copied as they
 * are stored: its format is the pages'. The commands that draw it come before the flush.
 *
 * "The GL thread" is any one thread at a time on which the context is current. Only it may create,
 * flush, recover or destroy the atlas. */
#ifndef ATLASGATE_GL_H
#define ATLASGATE_GL_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_gl ag_gl;

/** Pages are the layers of one GL_TEXTURE_2D_ARRAY, which is allocated with the atlas, for all of
 *  its `max_pages`. Otherwise each is a GL_TEXTURE_2D. Not with pages that grow. */
#define AG_GL_ARRAY 0x1u
/** Several contexts of one share group use the atlas: any of them may be the GL thread's, and each
 *  calls ag_gl_sync() before it draws. The helper then calls glFlush() after each batch. Not with
 *  WebGL. */
#define AG_GL_SHARED 0x2u
/** The host does not need its state kept, so a flush asks for none, which would stall a threaded
 *  driver. Creating the atlas, and any flush, may then put these back to GL's initial values: the
 *  active texture unit, the last unit's textures, the unpack buffer and settings, and the read
 *  framebuffer. */
#define AG_GL_DISCARD_STATE 0x4u

/** The arguments of glTexStorage2D() or glTexStorage3D(); where the context has neither, define
 *  every level. Later versions may add members. */
typedef struct ag_gl_storage {
    uint32_t struct_size;
    uint32_t target, levels, internal_format;
    uint32_t width, height, layers;
} ag_gl_storage;

typedef struct ag_gl_desc {
    uint32_t struct_size;
    uint32_t flags; /* AG_GL_... */
    /** The size of the staging ring; 0 means 16 MiB. While it is full, uploads stay pending. A
     *  sprite that is larger than the ring gets a buffer of its own. */
    uint32_t staging_bytes;
    /** AG_COPY_WITHIN_PAGE gives way to AG_COPY_THROUGH_SCRATCH where it is impossible or slow. */
    ag_copy_mode copy_mode;
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */

    void *user; /* for the three callbacks, none of which may call atlasgate */
    /** Required. It must find the functions of OpenGL 1.1 too, as SDL's, GLFW's and
     *  emscripten_webgl_get_proc_address() do. */
    void *(*get_proc_address)(void *user, const char *name);
    /** Makes a texture with this storage in place of the helper, or returns 0. It may leave the
     *  texture bound to `storage->target`. Give both of these or neither. */
    uint32_t (*create_texture)(void *user, const ag_gl_storage *storage);
    /** If `lost`, the texture went with its context, and another may be current: do not call GL. */
    void (*destroy_texture)(void *user, uint32_t texture, bool lost);
} ag_gl_desc;

/** Creates a back end for one atlas at a time. It makes no GL call until the atlas is created,
 *  which fails with AG_UNSUPPORTED if the context is too old or cannot have such pages.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY.
 *  Threads: any. */
AG_API ag_status ag_gl_create(const ag_gl_desc *desc, ag_gl **gl);

/** NULL is ignored. The GL objects go earlier, in ag_atlas_destroy(): before that, call glFinish()
 *  and ag_gl_poll().
 *  Errors:  AG_BUSY while an atlas uses it.
 *  Threads: any, once. */
AG_API ag_status ag_gl_destroy(ag_gl *gl);

/** For ag_atlas_desc.backend and ag_atlas_recover(). It lasts as long as `gl`. Do not copy it:
 *  each of those calls changes it to say what the context can do.
 *  Threads: any. */
AG_API const ag_backend *ag_gl_backend(ag_gl *gl);

/** Tells the atlas what the GPU has finished, as each flush does. Work finishes only once the host
 *  has sent it off, by a swap or glFlush().
 *  Returns: AG_OK; AG_PENDING while work is unfinished, or was put off by a full staging ring;
 *           AG_DEVICE_LOST.
 *  Threads: the GL thread. Never blocks. */
AG_API ag_status ag_gl_poll(ag_gl *gl);

/** With AG_GL_SHARED, makes the current context's later commands wait, on the GPU, for the uploads
 *  so far. Call it after acquiring a snapshot, and bind the pages again after it.
 *  Threads: any with a context of the share group current. Takes a lock, briefly. */
AG_API void ag_gl_sync(ag_gl *gl);

/** Call this when the host learns that the context was reset or is gone. It reports the loss to the
 *  atlas, and fails every unfinished batch. The helper makes no more GL calls, and leaves its
 *  objects to go with the share group, until ag_atlas_recover() is called in a new context.
 *  Threads: the GL thread, even with no context or another one. */
AG_API void ag_gl_device_lost(ag_gl *gl);

typedef struct ag_gl_page {
    uint32_t texture; /* filters linearly, between levels too, and clamps to its edge */
    uint32_t target;  /* GL_TEXTURE_2D or GL_TEXTURE_2D_ARRAY */
    uint32_t layer;
    uint32_t id; /* ag_page.id, or 0. Compare this, not the name, which GL may reuse. */
} ag_gl_page;

/** The page with this index, or all zeros; an array's texture and target are there from the start,
 *  and never change.
 *  Threads: the GL thread; any, for a page that a snapshot of yours shows. Never blocks. */
AG_API ag_gl_page ag_gl_get_page(const ag_gl *gl, uint32_t page_index);

#ifdef __cplusplus
}
#endif
#endif
