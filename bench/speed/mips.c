/* Taking in a 2048x2048 RGBA8 image and generating its 11 smaller levels, as an add does, beside a
 * copy and a plain 2x2 loop. The bytes are random, so hardly any four texels have one alpha, which
 * is the worst case. Times are the thread's CPU time, and neither side meets a page fault. */
#include "benchmarks.h"
#include "pixels/pixels.h"
#include "support/rng.h"

#include <stdlib.h>
#include <string.h>

enum { TEXEL_BYTES = 4 };

static void copy_and_halve(const uint8_t *image, size_t side, uint8_t *levels)
{
    memcpy(levels, image, side * side * TEXEL_BYTES);
    for (; side > 1; side /= 2) {
        size_t stride = side * TEXEL_BYTES;
        uint8_t *to = levels + side * stride;
        for (size_t y = 0; y < side; y += 2) {
            for (size_t x = 0; x < side; x += 2) {
                const uint8_t *from = levels + y * stride + x * TEXEL_BYTES;
                for (const uint8_t *at = from; at < from + TEXEL_BYTES; at++)
                    *to++ = (uint8_t)((at[0] + at[TEXEL_BYTES] + at[stride] +
                                       at[stride + TEXEL_BYTES] + 2) /
                                      4);
            }
        }
        levels += side * stride;
    }
}

static void compare(const settings *run, const char *scenario, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc)
{
    uint8_t *storage = allocate_touched(ag_upload_storage_bytes(rules, desc), 1);
    series ours = {0}, loop = {0};
    FOR_SECONDS(run, 1) {
        ag_upload upload;
        uint64_t start = thread_cpu_ns();
        ag_upload_init(&upload, storage, rules, desc);
        uint64_t between = thread_cpu_ns();
        copy_and_halve(desc->pixels, desc->width, storage);
        keep(storage);
        series_add(&loop, (double)(thread_cpu_ns() - between));
        series_add(&ours, (double)(between - start));
    }
    report_series("mips", scenario, "atlasgate", &ours);
    report_series("mips", scenario, "plain loop", &loop);
    free(storage);
}

void bench_mips(const settings *run)
{
    static const char *const scenarios[] = {"unweighted", "straight alpha", "sRGB",
                                            "sRGB and straight alpha"};
    uint32_t levels = run->quick ? 8 : 12, side = 1u << (levels - 1);
    size_t texels = (size_t)side * side;
    uint32_t *image = allocate_touched(texels, sizeof *image);
    rng random = {1};
    for (size_t at = 0; at < texels; at++)
        image[at] = (uint32_t)rng_next(&random);
    for (unsigned at = 0; at < COUNT_OF(scenarios); at++) {
        ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_RGBA8, levels, 0, at & 2, !(at & 1));
        compare(run, scenarios[at], &rules,
                &(ag_sprite_desc){.width = side, .height = side, .pixels = image});
    }
    free(image);
}
