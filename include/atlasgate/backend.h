/* The seam between an atlas and whatever keeps its pages: batches go out, reports come back.
 *
 *     ag_batch batch;
 *     while (ag_atlas_take_batch(atlas, &batch)) {
 *         run or record batch.ops[0..batch.op_count);
 *         ag_atlas_report(atlas, batch.id, AG_REPORT_ORDERED);    // if it was only recorded
 *     }
 *     ag_atlas_report(atlas, id, AG_REPORT_FINISHED);             // once its fence has passed
 *
 * Batches take effect in the order they are taken. A page is created or destroyed in a batch of
 * its own. Between two barriers, no op writes a texel that another op reads or writes. */
#ifndef ATLASGATE_BACKEND_H
#define ATLASGATE_BACKEND_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_atlas ag_atlas;

/** The ag_page.index and ag_page.id of the scratch page, which is never sampled. It may be
 *  destroyed, and created again, while batches that use it are unfinished. */
#define AG_SCRATCH_PAGE 0xffffffffu

typedef enum ag_copy_mode {
    AG_COPY_WITHIN_PAGE = 0,     /* any copy, also between two places on one page */
    AG_COPY_THROUGH_SCRATCH = 1, /* a move within a page goes out to a scratch page and back */
    AG_COPY_BETWEEN_PAGES = 2,   /* sprites only ever move to another page */
    /** The back end only uploads. Nothing is compacted, and a compaction ends without a move.
     *  Patches, and pages that grow, are refused with AG_UNSUPPORTED. */
    AG_COPY_NEVER = 3,
    AG_COPY_MODE_MAX_ENUM = 0x7fffffff
} ag_copy_mode;

#define AG_PAGES_SRGB 0x1u      /* the colour channels are sRGB-encoded */
#define AG_PAGES_VARY_SIZE 0x2u /* pages may be smaller than `width` by `height` */

/** The pages that an atlas will ask for. Later versions may add members. */
typedef struct ag_page_spec {
    uint32_t struct_size;
    uint32_t flags; /* AG_PAGES_... */
    ag_format format;
    uint32_t levels;
    uint32_t width, height; /* multiples of the block at every level */
    uint32_t max_pages;     /* every index but the scratch page's is lower */
} ag_page_spec;

/** `drain` may run on any thread, on several at once, so the atlas's workers call it. Batches of
 *  pixels are then independent of each other, but each needs the pages of batches taken before
 *  it. Not with AG_COPY_THROUGH_SCRATCH. */
#define AG_BACKEND_CONCURRENT 0x1u
/** It knows AG_OP_IMPORT, so sprites may come from the host's textures. */
#define AG_BACKEND_IMPORTS 0x2u
/** A copy may read what an earlier, unfinished batch writes, and a draw may read what the copies of
 *  an ordered batch write: one queue does that, with barriers around each batch. A patch then shows
 *  in its own frame. Not with AG_BACKEND_CONCURRENT. */
#define AG_BACKEND_IN_ORDER 0x4u

/** Copied by the atlas; `user` must outlive it. */
typedef struct ag_backend {
    uint32_t struct_size;
    uint32_t flags; /* AG_BACKEND_... */
    ag_copy_mode copy_mode;
    /** A batch has at most this many bytes of pixels, or else a single upload. A larger sprite is
     *  cut into bands of whole blocks at every level. 0 means 256 KiB. */
    uint32_t batch_bytes;
    void *user;
    /** Called first, while the atlas is being made: keep `atlas`, but do not call it yet.
     *  A status other than AG_OK refuses the atlas. It may change `flags` and `copy_mode` in the
     *  struct that the atlas was given, which is read again afterwards. May be NULL. */
    ag_status (*attach)(void *user, ag_atlas *atlas, const ag_page_spec *spec);
    /** Takes the batches that it can, and reports what it knows. It must not wait for a fence.
     *  Unless the back end is concurrent, only ag_atlas_flush() calls it, on its caller's thread.
     *  May be NULL, and then a flush cannot publish uploads by itself. */
    void (*drain)(void *user);
    /** Called last, when no batch is unreported: frees the pages that are left. May be NULL. */
    void (*detach)(void *user);
} ag_backend;

typedef enum ag_op_kind {
    AG_OP_CREATE_PAGE = 1,  /* `page`, with every level; its texels may be anything */
    AG_OP_DESTROY_PAGE = 2, /* `page`; ignore one whose creation failed */
    AG_OP_UPLOAD = 3,       /* fill `region` of `page` by ag_op_write_pixels() */
    AG_OP_COPY = 4,         /* `source` of `source_page` to `region` of `page` */
    AG_OP_BARRIER = 5,      /* later ops of this batch read what earlier ones wrote */
    AG_OP_IMPORT = 6,       /* fill `region` of `page` by the copies of ag_op_get_import() */
    AG_OP_KIND_MAX_ENUM = 0x7fffffff
} ag_op_kind;

/** Uploads and copies are for every level. At level k a rectangle is exactly its four numbers
 *  shifted right by k, and whole blocks. One on a page whose creation failed must fail. */
typedef struct ag_op {
    ag_op_kind kind;
    uint32_t reserved;
    ag_page page;
    ag_rect region;
    ag_page source_page;
    ag_rect source;                 /* of a copy; opaque otherwise */
    const struct ag_upload *upload; /* opaque */
} ag_op;

/** `ops` is valid until the batch is reported as finished, failed or cancelled. */
typedef struct ag_batch {
    uint64_t id; /* not 0; a batch that is issued again has a new one */
    const ag_op *ops;
    size_t op_count;
    /** What the uploads come to, all levels together, with rows tightly packed. */
    size_t upload_bytes;
    uint64_t reserved;
} ag_batch;

/** Takes the next batch, or returns false if there is none.
 *  Threads: any. */
AG_API bool ag_atlas_take_batch(ag_atlas *atlas, ag_batch *batch);

/** Writes one level of an op's whole `region`, gutter and rotation included. `stride` is the
 *  bytes from one row of blocks to the next. It never reads `destination`.
 *  Threads: any, while the batch is unreported or only ordered. */
AG_API void ag_op_write_pixels(const ag_op *op, uint32_t level, void *destination, size_t stride);

/** One copy from a texture of the host's to an op's page. Both rectangles are in texels of `level`,
 *  of one size, and whole blocks. */
typedef struct ag_import {
    uint64_t texture; /* as in ag_sprite_desc */
    uint32_t level;   /* of both the texture and the page */
    uint32_t reserved;
    ag_rect source, region;
} ag_import;

/** Writes the copy with this index, from 0, or returns false past the last. An import's copies fill
 *  every level of its region, gutter included, and none overlaps another. A gutter of one texel
 *  takes nine.
 *  Threads: any, while the batch is unreported or only ordered. */
AG_API bool ag_op_get_import(const ag_op *op, size_t index, ag_import *copy);

/** Says what became of a batch.
 *  ORDERED publishes its uploads and imports, never its moves, and a patch's copies only with
 *  AG_BACKEND_IN_ORDER. FAILED after ORDERED is device loss.
 *  CANCELLED puts the batch back in its place in line, so cancel those taken after it too; if it
 *  was ordered, run it again before the next draw.
 *  Errors:  AG_STALE_TICKET if the batch was reported already, which does no harm.
 *  Threads: any. */
AG_API ag_status ag_atlas_report(ag_atlas *atlas, uint64_t batch_id, ag_report report);

/** Says that the pages' pixels are gone. Pending tickets abort, no more batches go out, and adds
 *  and updates fail until ag_atlas_recover(). Batches that were taken must still be reported.
 *  Threads: any. */
AG_API void ag_atlas_report_device_lost(ag_atlas *atlas);

/** Writes up to `capacity` of the sprites whose pixels were lost and have not been supplied again
 *  by ag_atlas_update(), and returns how many there are, which may exceed `capacity`.
 *  Sprites without area are lost like any other.
 *  Threads: any. */
AG_API size_t ag_atlas_list_lost(ag_atlas *atlas, ag_sprite *sprites, size_t capacity);

/** After device loss, detaches the old back end and goes on with `backend`, which may be the same.
 *  Lost sprites keep their handles and keys, and look pending until they are updated, removed or
 *  evicted.
 *  Errors:  AG_BAD_ARGUMENT if the device is not lost; AG_BUSY while a snapshot is held or a batch
 *           is unreported; AG_WOULD_DEADLOCK; AG_OUT_OF_MEMORY; what `attach` returns. After the
 *           last two the atlas is still lost, and the call can be made again.
 *  Threads: any, while no other thread flushes, steps, drains or acquires. Waits for readers. */
AG_API ag_status ag_atlas_recover(ag_atlas *atlas, const ag_backend *backend);

#ifdef __cplusplus
}
#endif
#endif
