/* The Direct3D 11 back end, in libatlasgate-d3d11. It needs no Windows header, and may come before
 * or after <d3d11.h>, in C or C++.
 *
 * A frame:  add what is missing;  ag_atlas_flush();  acquire a snapshot and draw;  tick;  present.
 *
 * A flush issues the atlas's uploads and copies on the device's immediate context, so call it every
 * frame. The helper leaves the context's state as it found it, and never waits or calls Flush().
 *
 * ag_sprite_desc.texture is an ID3D11Texture2D * of the same device, cast through uintptr_t. It has
 * one sample, and the pages' format or that format's typeless, sRGB or linear form. Its first slice
 * is read, and every level of that holds the image in whole blocks. The commands that draw it come
 * before the flush. If it is unfit, the change fails with AG_COPY_FAILED, and the logger hears why.
 *
 * "The context's thread" is whichever thread may use the immediate context just then. Only it may
 * create, flush, recover or destroy the atlas. */
#ifndef ATLASGATE_D3D11_H
#define ATLASGATE_D3D11_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

struct D3D11_TEXTURE2D_DESC;
struct ID3D11Device;
struct ID3D11ShaderResourceView;
struct ID3D11Texture2D;

typedef struct ag_d3d11 ag_d3d11;

/** Pages are the slices of one Texture2DArray, which is allocated with the atlas, for all of its
 *  `max_pages`. Otherwise each is a Texture2D. Not with pages that grow. */
#define AG_D3D11_ARRAY 0x1u

typedef struct ag_d3d11_desc {
    uint32_t struct_size;
    uint32_t flags; /* AG_D3D11_... */
    /** How many bytes of uploads may be unfinished; 0 means 16 MiB. Further ones stay pending. */
    uint32_t staging_bytes;
    /** Direct3D 11 cannot copy within a page, so 0 means AG_COPY_THROUGH_SCRATCH. */
    ag_copy_mode copy_mode;
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */
    /** Required, of feature level 10_0 or higher. The helper holds a reference to it. */
    struct ID3D11Device *device;

    void *user; /* for the two callbacks, neither of which may call atlasgate */
    /** Makes the texture in place of the helper, or returns NULL. It may add bind and miscellaneous
     *  flags, and make the format typeless. Give both of these or neither. */
    struct ID3D11Texture2D *(*create_texture)(void *user, const struct D3D11_TEXTURE2D_DESC *desc);
    void (*destroy_texture)(void *user, struct ID3D11Texture2D *texture);
} ag_d3d11_desc;

/** Creates a back end for one device, and one atlas at a time. Creating the atlas fails with
 *  AG_UNSUPPORTED if the device cannot have such pages.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY, AG_DEVICE_LOST; AG_UNSUPPORTED below level 10_0.
 *  Threads: any that may use the device. */
AG_API ag_status ag_d3d11_create(const ag_d3d11_desc *desc, ag_d3d11 **d3d11);

/** NULL is ignored. The textures go earlier, in ag_atlas_destroy(): before that, call the context's
 *  Flush() and ag_d3d11_poll() in turn while the latter says AG_PENDING.
 *  Errors:  AG_BUSY while an atlas uses it.
 *  Threads: any that may use the device, once. */
AG_API ag_status ag_d3d11_destroy(ag_d3d11 *d3d11);

/** For ag_atlas_desc.backend and ag_atlas_recover(). It lasts as long as `d3d11`.
 *  Threads: any. */
AG_API const ag_backend *ag_d3d11_backend(ag_d3d11 *d3d11);

/** Tells the atlas what the GPU has finished, or that the device was removed, as each flush does.
 *  Work finishes only once the host has sent it off, by Present() or Flush().
 *  Returns: AG_OK; AG_PENDING while work is unfinished, or waits for an ag_atlas_flush() because it
 *           would have passed `staging_bytes`; AG_DEVICE_LOST.
 *  Threads: the context's. Never blocks. */
AG_API ag_status ag_d3d11_poll(ag_d3d11 *d3d11);

/** Gives up a device as if it had been removed, as when the host moves to another adapter. It
 *  reports the loss to the atlas, and fails every unfinished batch.
 *  Threads: the context's. */
AG_API void ag_d3d11_device_lost(ag_d3d11 *d3d11);

/** The pointers come without a reference of their own. */
typedef struct ag_d3d11_page {
    struct ID3D11Texture2D *texture;
    struct ID3D11ShaderResourceView *view; /* of every level, and every slice of an array */
    uint32_t layer;
    uint32_t id; /* ag_page.id, or 0. Compare this, not a pointer, which may be reused. */
} ag_d3d11_page;

/** The page with this index, or all zeros; an array's texture and view are there from the start,
 *  and never change.
 *  Threads: the context's; any, for a page that a snapshot of yours shows. Never blocks. */
AG_API ag_d3d11_page ag_d3d11_get_page(const ag_d3d11 *d3d11, uint32_t page_index);

#ifdef __cplusplus
}
#endif
#endif
