/* A hash for tables, built on the folded 128-bit product as wyhash is. It has no secret, so it does
 * not withstand keys that are chosen to collide. */
#ifndef AG_BASE_HASH_H
#define AG_BASE_HASH_H

#include "platform/compiler.h"

#include <string.h>

/* The constants are the fractions of the square roots of 3, 5, 7 and 11. */
#define AG_HASH_STEP UINT64_C(0x510e527fade682d1)

/* `salt` tells the pieces of one key apart, so that they can be mixed at the same time. */
static inline uint64_t ag_hash_piece(const uint64_t words[2], uint64_t salt)
{
    return ag_multiply_and_fold(words[0] ^ (UINT64_C(0xbb67ae8584caa73b) + salt),
                                words[1] ^ (UINT64_C(0x3c6ef372fe94f82b) - salt));
}

static inline uint64_t ag_hash_finish(uint64_t sum)
{
    return ag_multiply_and_fold(sum, UINT64_C(0xa54ff53a5f1d36f1));
}

static inline uint64_t ag_hash_words(const uint64_t words[2])
{
    return ag_hash_finish(ag_hash_piece(words, 0));
}

static inline uint64_t ag_hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *start = bytes;
    uint64_t sum = 0, salt = 0, words[2] = {0};
    for (size_t at = 0; at + sizeof words < size; at += sizeof words, salt += AG_HASH_STEP) {
        memcpy(words, start + at, sizeof words);
        sum += ag_hash_piece(words, salt);
    }
    if (size >= sizeof words)
        memcpy(words, start + size - sizeof words, sizeof words);
    else
        memcpy(words, start, size);
    return ag_hash_finish(sum + ag_hash_piece(words, size * AG_HASH_STEP));
}

#endif
