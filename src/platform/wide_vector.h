/* Two vectors of vector.h in one register, on processors that have AVX2. Callers need another way
 * for all others. Each operation treats the two halves alike. */
#ifndef AG_PLATFORM_WIDE_VECTOR_H
#define AG_PLATFORM_WIDE_VECTOR_H

#include "platform/vector.h"

/* Elsewhere the compiler's runtime may be unable to say what the processor has. */
#if AG_GNU_C && defined(__x86_64__) && defined(__GLIBC__) && !defined(AG_NO_SSE2)
#define AG_WIDE_VECTORS 1

#include <immintrin.h>

/* For a function that uses them. All that it calls is compiled into it. */
#define AG_WIDE __attribute__((target("avx2,bmi2"), flatten))

bool ag_has_wide_vectors(void);

typedef __m256i ag_wide;

static inline AG_WIDE ag_wide ag_wide_load(const void *bytes)
{
    ag_wide loaded = _mm256_loadu_si256(bytes);
    __asm__("" : "+x"(loaded)); /* or it is loaded again for each use */
    return loaded;
}

static inline AG_WIDE void ag_wide_store(void *bytes, ag_wide values)
{
    _mm256_storeu_si256(bytes, values);
}

static inline AG_WIDE ag_int4 ag_wide_low_half(ag_wide values)
{
    return (ag_int4)_mm256_castsi256_si128(values);
}

/* Each of these three takes one half of `a`, and then one of `b`. */
static inline AG_WIDE ag_wide ag_wide_lows(ag_wide a, ag_wide b)
{
    return _mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1);
}

static inline AG_WIDE ag_wide ag_wide_highs(ag_wide a, ag_wide b)
{
    return _mm256_permute2x128_si256(a, b, 0x31);
}

static inline AG_WIDE ag_wide ag_wide_low_and_high(ag_wide a, ag_wide b)
{
    return _mm256_blend_epi32(a, b, 0xf0);
}

/* From the first four unsigned 16-bit numbers. */
static inline AG_WIDE ag_wide ag_wide_widen(ag_wide shorts)
{
    return _mm256_unpacklo_epi16(shorts, _mm256_setzero_si256());
}

static inline AG_WIDE ag_wide ag_wide_add_low_to_high(ag_wide values)
{
    return _mm256_add_epi32(values, _mm256_slli_si256(values, 8));
}

/* The divisors and the result are floats. */
static inline AG_WIDE ag_wide ag_wide_divide(ag_wide values, ag_wide divisors)
{
    return (ag_wide)_mm256_div_ps(_mm256_cvtepi32_ps(values), (__m256)divisors);
}

/* Bytes 8 to 13 of `set`, and the others of `values`. */
static inline AG_WIDE ag_wide ag_wide_replace_bytes_8_to_13(ag_wide values, ag_wide set)
{
    return _mm256_blend_epi16(values, set, 0x70);
}

#else
#define AG_WIDE_VECTORS 0
#endif

#endif
