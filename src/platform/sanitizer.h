/* Tells ThreadSanitizer of the ordering that liburcu and ck provide out of its sight. */
#ifndef AG_PLATFORM_SANITIZER_H
#define AG_PLATFORM_SANITIZER_H

#include <stdatomic.h>

#if defined(__has_feature)
#define AG_HAS_FEATURE(feature) __has_feature(feature)
#else
#define AG_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || AG_HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#define AG_TSAN_RELEASE(token) __tsan_release((void *)(token))
#define AG_TSAN_ACQUIRE(token) __tsan_acquire((void *)(token))
#define AG_TSAN_IGNORE_WRITES() AnnotateIgnoreWritesBegin(__FILE__, __LINE__)
#define AG_TSAN_WATCH_WRITES() AnnotateIgnoreWritesEnd(__FILE__, __LINE__)
#define AG_SANITIZED 1
#else
#define AG_TSAN_RELEASE(token) ((void)(token))
#define AG_TSAN_ACQUIRE(token) ((void)(token))
#define AG_TSAN_IGNORE_WRITES() ((void)0)
#define AG_TSAN_WATCH_WRITES() ((void)0)
#if defined(__SANITIZE_ADDRESS__) || AG_HAS_FEATURE(address_sanitizer)
#define AG_SANITIZED 1
#else
#define AG_SANITIZED 0
#endif
#endif

/* Orders earlier stores before later loads. gcc warns that ThreadSanitizer learns nothing from a
 * fence; it need not, since no access to plain data is ordered by one alone. */
static inline void ag_full_fence(void)
{
#if defined(__SANITIZE_THREAD__)
    __sync_synchronize();
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

#endif
