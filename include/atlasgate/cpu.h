/* The CPU back end: pages in memory, written by the atlas's copy workers.
 *
 * To it, ag_sprite_desc.texture is the address of an array of ag_mip, one for each level from 0,
 * whose strides are not 0. */
#ifndef ATLASGATE_CPU_H
#define ATLASGATE_CPU_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_cpu ag_cpu;

/** Creates a back end for one atlas at a time: a second is refused with AG_BUSY.
 *  Pages come from `allocator`, which may be NULL.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY.
 *  Threads: any. */
AG_API ag_status ag_cpu_create(const ag_allocator *allocator, ag_cpu **cpu);

/** NULL is ignored.
 *  Errors:  AG_BUSY until its atlas has been destroyed.
 *  Threads: any, once. */
AG_API ag_status ag_cpu_destroy(ag_cpu *cpu);

/** For ag_atlas_desc.backend. It lasts as long as `cpu`.
 *  Threads: any. */
AG_API const ag_backend *ag_cpu_backend(ag_cpu *cpu);

/** The first block of one level of a page, with `*stride` bytes from one row of blocks to the
 *  next (rows are padded); NULL if there is no such page or level.
 *  Ask only for a page that a snapshot of yours shows, and read only the regions it shows:
 *  workers may be writing the rest.
 *  Threads: any. Never blocks. */
AG_API const void *ag_cpu_page_pixels(const ag_cpu *cpu, uint32_t page_index, uint32_t level,
                                      size_t *stride);

#ifdef __cplusplus
}
#endif
#endif
