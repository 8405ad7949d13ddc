/* Four lanes of 32 bits or two of 64, in one register where the compiler can do that. */
#ifndef AG_PLATFORM_VECTOR_H
#define AG_PLATFORM_VECTOR_H

#include "platform/compiler.h"

#include <string.h>

#if AG_GNU_C
typedef int32_t ag_int4 __attribute__((vector_size(16)));
typedef float ag_float4 __attribute__((vector_size(16)));
typedef uint64_t ag_long2 __attribute__((vector_size(16)));
#else
typedef struct ag_int4 {
    int32_t lanes[4];
} ag_int4;
typedef struct ag_float4 {
    float lanes[4];
} ag_float4;
typedef struct ag_long2 {
    uint64_t lanes[2];
} ag_long2;
#endif

/* Promises the compiler 16 bytes of alignment, which lets SSE compute straight from memory. */
static inline const void *ag_vector_aligned(const void *bytes)
{
#if AG_GNU_C
    return __builtin_assume_aligned(bytes, 16);
#else
    return bytes;
#endif
}

static inline ag_int4 ag_int4_load(const void *bytes)
{
    ag_int4 loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* From four unsigned 16-bit numbers. */
static inline ag_int4 ag_int4_load_widened(const void *shorts)
{
#if AG_GNU_C && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* One shuffle, where gcc makes several instructions of a conversion. */
    typedef uint16_t short8 __attribute__((vector_size(16)));
    uint64_t four;
    memcpy(&four, shorts, sizeof four);
    return (ag_int4)__builtin_shufflevector((short8)(ag_long2){four, 0}, (short8){0}, 0, 8, 1, 9, 2,
                                            10, 3, 11);
#else
    uint16_t four[4];
    memcpy(four, shorts, sizeof four);
    return ag_int4_load((int32_t[]){four[0], four[1], four[2], four[3]});
#endif
}

/* (a, b, c, d) gives (a, b, a + c, b + d). */
static inline ag_int4 ag_int4_add_low_to_high(ag_int4 values)
{
#if AG_GNU_C
    return values + __builtin_shufflevector((ag_int4){0}, values, 0, 1, 4, 5);
#else
    values.lanes[2] += values.lanes[0];
    values.lanes[3] += values.lanes[1];
    return values;
#endif
}

/* (values & keep) | set */
static inline ag_int4 ag_int4_merge(ag_int4 values, ag_int4 keep, ag_int4 set)
{
#if AG_GNU_C
    return (values & keep) | set;
#else
    for (size_t lane = 0; lane < 4; lane++)
        values.lanes[lane] = (values.lanes[lane] & keep.lanes[lane]) | set.lanes[lane];
    return values;
#endif
}

static inline ag_float4 ag_int4_divide(ag_int4 values, const float divisors[static 4])
{
    ag_float4 result;
    memcpy(&result, divisors, sizeof result);
#if AG_GNU_C
    return __builtin_convertvector(values, ag_float4) / result;
#else
    for (size_t lane = 0; lane < 4; lane++)
        result.lanes[lane] = (float)values.lanes[lane] / result.lanes[lane];
    return result;
#endif
}

static inline ag_long2 ag_long2_load(const void *bytes)
{
    ag_long2 loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* The third lane of each as an unsigned number, shifted left by 1 to 32 bits. */
static inline ag_long2 ag_long2_from_third_lanes(ag_int4 a, ag_int4 b, int shift)
{
#if AG_GNU_C && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return __builtin_shufflevector((ag_long2)a, (ag_long2)b, 1, 3) << 32 >> (32 - shift);
#else
    uint32_t first[4], second[4];
    memcpy(first, &a, sizeof first);
    memcpy(second, &b, sizeof second);
    return ag_long2_load((uint64_t[]){(uint64_t)first[2] << shift, (uint64_t)second[2] << shift});
#endif
}

/* seen | (a ^ b ^ expected) */
static inline ag_long2 ag_long2_note_differences(ag_long2 seen, ag_long2 a, ag_long2 b,
                                                 uint64_t expected)
{
#if AG_GNU_C
    return seen | (a ^ b ^ expected);
#else
    for (size_t lane = 0; lane < 2; lane++)
        seen.lanes[lane] |= a.lanes[lane] ^ b.lanes[lane] ^ expected;
    return seen;
#endif
}

static inline uint64_t ag_long2_either(ag_long2 values)
{
    uint64_t lanes[2];
    memcpy(lanes, &values, sizeof lanes);
    return lanes[0] | lanes[1];
}

#endif
