/* Allocator hooks on a private jemalloc arena, from the companion library atlasgate-jemalloc.
 *
 * The program keeps its own malloc and operator new if it links the shared companion and does not
 * name -ljemalloc: jemalloc is then loaded behind the C and C++ libraries. Two things to know:
 *  - The static companion needs -ljemalloc on the program's link line, which does replace malloc.
 *  - Debian's jemalloc cannot be loaded by dlopen(), so neither can a plug-in that links this.
 * Sanitizers cannot see into the arena: use the default allocator with them. */
#ifndef ATLASGATE_JEMALLOC_H
#define ATLASGATE_JEMALLOC_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_jemalloc ag_jemalloc;

/** Creates an arena, which any number of atlases, gates and back ends may share.
 *  Errors:  AG_BAD_ARGUMENT; AG_OUT_OF_MEMORY, also when jemalloc has no arena left.
 *  Threads: any. */
AG_API ag_status ag_jemalloc_create(ag_jemalloc **arena);

/** Destroys the arena, and gives its memory back to the system. NULL is ignored.
 *  Errors:  AG_BUSY while any of its memory is allocated.
 *  Threads: any, once. */
AG_API ag_status ag_jemalloc_destroy(ag_jemalloc *arena);

/** For a desc's `allocator`. It lasts as long as `arena`.
 *  Threads: any. */
AG_API const ag_allocator *ag_jemalloc_allocator(const ag_jemalloc *arena);

#ifdef __cplusplus
}
#endif
#endif
