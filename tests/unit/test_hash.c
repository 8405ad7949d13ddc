/* The hash of keys, on the regular patterns that keys have. */
#include "base/hash.h"
#include "support/testing.h"

enum { BITS = 12, KEYS = 1 << BITS };

/* Of a random function's, which has about KEYS / 2, give or take 45. */
static void require_few_collisions(const uint64_t hashes[KEYS])
{
    for (int shift = 0; shift <= 32 - BITS; shift += 10) {
        uint16_t in_bucket[KEYS] = {0};
        size_t pairs = 0;
        for (size_t at = 0; at < KEYS; at++)
            pairs += in_bucket[(hashes[at] >> shift) % KEYS]++;
        REQUIRE_THAT(pairs < KEYS * 6 / 10, "%zu pairs share a bucket", pairs);
    }
}

TEST(a_counter_anywhere_in_a_short_key_spreads_like_random_keys)
{
    uint64_t hashes[KEYS];
    for (int shift = 0; shift <= 64 - BITS; shift++) {
        for (int words = 1; words <= 3; words++) {
            for (uint64_t at = 0; at < KEYS; at++)
                hashes[at] = ag_hash_words(
                    (uint64_t[]){words & 1 ? at << shift : 0, words & 2 ? at << shift : 0});
            require_few_collisions(hashes);
        }
    }
}

TEST(digits_anywhere_in_a_name_of_any_length_spread_like_random_keys)
{
    uint64_t hashes[KEYS];
    char name[50];
    for (size_t size = 4; size <= sizeof name; size++) {
        for (size_t place = (size - 4) % 5; place + 4 <= size; place += 5) {
            memset(name, 'a', size);
            for (size_t at = 0; at < KEYS; at++) {
                for (size_t digit = 0; digit < 4; digit++)
                    name[place + digit] = (char)('0' + (at >> 3 * digit) % 8);
                hashes[at] = ag_hash_bytes(name, size);
            }
            require_few_collisions(hashes);
        }
    }
}

TEST(zeros_of_different_lengths_spread_like_random_keys)
{
    static const char zeros[KEYS];
    uint64_t hashes[KEYS];
    for (size_t size = 0; size < KEYS; size++)
        hashes[size] = ag_hash_bytes(zeros, size);
    require_few_collisions(hashes);
}
