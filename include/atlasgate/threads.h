/* A set of threads that several atlases can share: an owner, one for upkeep, a reclaimer, and copy
 * workers. An atlas that is given none makes its own, unless it has AG_ATLAS_NO_THREADS. */
#ifndef ATLASGATE_THREADS_H
#define ATLASGATE_THREADS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define AG_MAX_WORKERS 256u

typedef struct ag_threads ag_threads;

/** The owner spins instead of sleeping. On a core of its own that saves a wake-up in each commit;
 *  on a shared core it is far slower. */
#define AG_THREADS_SPIN 0x1u
/** Starts no workers: enough for back ends that the host drains. */
#define AG_THREADS_NO_WORKERS 0x2u

typedef struct ag_threads_desc {
    uint32_t struct_size;
    uint32_t flags;   /* AG_THREADS_... */
    uint32_t workers; /* 0 means 2 */
    /** The least time from one grace period to the next, since each interrupts running readers.
     *  0 means 1000. */
    uint32_t grace_interval_us;
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */
} ag_threads_desc;

/** Starts the threads, which block every signal but those of faults, such as SIGSEGV. They sleep
 *  when idle. `desc` may be NULL.
 *  Errors:  AG_BAD_ARGUMENT, AG_LIMIT, AG_OUT_OF_MEMORY, AG_NO_THREAD.
 *  Threads: any. */
AG_API ag_status ag_threads_create(const ag_threads_desc *desc, ag_threads **threads);

/** Stops and joins the threads. NULL is ignored.
 *  Errors:  AG_BUSY while an atlas uses them; AG_WOULD_DEADLOCK in a read section.
 *  Threads: any, once. */
AG_API ag_status ag_threads_destroy(ag_threads *threads);

#ifdef __cplusplus
}
#endif
#endif
