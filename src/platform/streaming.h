/* Writing whole cache lines without first reading them from memory. */
#ifndef AG_PLATFORM_STREAMING_H
#define AG_PLATFORM_STREAMING_H

#include "platform/compiler.h"
#include "platform/memory.h"
#include "platform/sanitizer.h"

#include <string.h>

/* Sanitizers do not see these stores. */
#if AG_GNU_C && defined(__x86_64__) && defined(__SSE2__) && !defined(AG_NO_SSE2) && !AG_SANITIZED

#include <emmintrin.h>

/* `to` is the start of a line. */
static AG_ALWAYS_INLINE void ag_stream_line(uint8_t *to, const uint8_t *from)
{
    AG_UNROLL_8
    for (size_t at = 0; at < AG_CACHE_LINE; at += sizeof(__m128i))
        _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
}

/* Without it a later release would not order the lines that this thread has streamed. */
static inline void ag_finish_streaming(void)
{
    _mm_sfence();
}

#else

static AG_ALWAYS_INLINE void ag_stream_line(uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, AG_CACHE_LINE);
}

static inline void ag_finish_streaming(void)
{
}

#endif

#endif
