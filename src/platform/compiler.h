/* What gcc and clang offer beyond C11. Each has a fallback in standard C, which defining
 * AG_STANDARD_C selects on any compiler. */
#ifndef AG_PLATFORM_COMPILER_H
#define AG_PLATFORM_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(AG_STANDARD_C)
#define AG_GNU_C 1
#define AG_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define AG_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define AG_NOINLINE __attribute__((noinline))
#define AG_ALWAYS_INLINE __attribute__((always_inline)) inline
/* The positions, from 1, of a function's format and of its first argument. */
#if defined(__MINGW32__) && !defined(__clang__) /* where plain "printf" means Microsoft's old one  \
                                                 */
#define AG_PRINTF(position, first) __attribute__((format(gnu_printf, position, first)))
#else
#define AG_PRINTF(position, first) __attribute__((format(printf, position, first)))
#endif
#define AG_PREFETCH(address) __builtin_prefetch(address)
#define AG_UNROLL_8 _Pragma("GCC unroll 8") /* before a loop */
#else
#define AG_GNU_C 0
#define AG_LIKELY(condition) (!!(condition))
#define AG_UNLIKELY(condition) (!!(condition))
#define AG_NOINLINE
#define AG_ALWAYS_INLINE inline
#define AG_PRINTF(position, first)
#define AG_PREFETCH(address) ((void)(address))
#define AG_UNROLL_8
#endif

/* The index of the lowest bit that is set. `bits` is not 0. */
static inline uint32_t ag_lowest_bit(uint64_t bits)
{
#if AG_GNU_C
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t index = 0;
    for (; !(bits & 1); bits >>= 1)
        index++;
    return index;
#endif
}

/* The index of the highest bit that is set: the logarithm, rounded down. `bits` is not 0. */
static inline uint32_t ag_highest_bit(uint64_t bits)
{
#if AG_GNU_C
    return 63 - (uint32_t)__builtin_clzll(bits);
#else
    uint32_t index = 0;
    while (bits >>= 1)
        index++;
    return index;
#endif
}

static inline uint32_t ag_count_bits(uint64_t bits)
{
#if AG_GNU_C
    return (uint32_t)__builtin_popcountll(bits);
#else
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
#endif
}

/* Each stores the result, wrapped around if it returns true. */
static inline bool ag_add_overflows(size_t a, size_t b, size_t *sum)
{
    *sum = a + b;
    return *sum < a;
}

static inline bool ag_multiply_overflows(size_t a, size_t b, size_t *product)
{
#if AG_GNU_C
    return __builtin_mul_overflow(a, b, product);
#else
    *product = a * b;
    return a && b > SIZE_MAX / a;
#endif
}

/* The two halves of the 128-bit product, one XORed with the other. */
static inline uint64_t ag_multiply_and_fold(uint64_t a, uint64_t b)
{
#if AG_GNU_C && defined(__SIZEOF_INT128__)
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return (a * b) ^ (a_high * b_high + (first >> 32) + (second >> 32));
#endif
}

/* In a loop that waits for another thread. */
static inline void ag_spin_hint(void)
{
#if AG_GNU_C && (defined(__x86_64__) || defined(__i386__))
    __builtin_ia32_pause();
#elif AG_GNU_C && defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
