#include "workload.h"

#include <stdlib.h>

enum { NEARBY = 256 };

void must_succeed(ag_status status)
{
    if (status != AG_OK) {
        fprintf(stderr, "bench-layout: %s\n", ag_status_text(status));
        exit(1);
    }
}

void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) {
        fputs("bench-layout: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

/* Binomial: each of twice as many copies exists by the toss of a coin. */
static uint32_t draw_copies(uint32_t mean, uint64_t *random)
{
    uint32_t copies = 0;
    for (uint32_t toss = 0; toss < 2 * mean; toss++)
        copies += random_below(random, 2);
    return copies;
}

static sprite_size size_of(const ag_trace *trace, uint32_t sprite)
{
    return (sprite_size){(uint16_t)trace->sprites[sprite].width,
                         (uint16_t)trace->sprites[sprite].height};
}

/* Exact copies would pack too easily, so a copy borrows the size of a sprite that was added at
 * about the same time and has about the same area. */
static sprite_size similar_size(const ag_trace *trace, uint32_t sprite, uint64_t *random)
{
    sprite_size own = size_of(trace, sprite);
    for (int tries = 0; tries < 16; tries++) {
        uint32_t other = sprite - NEARBY + random_below(random, 2 * NEARBY);
        sprite_size size = other < trace->sprite_count ? size_of(trace, other) : own;
        if (2 * size_area(size) < 3 * size_area(own) && 2 * size_area(own) < 3 * size_area(size))
            return size;
    }
    return own;
}

workload workload_make(const ag_trace *trace, uint32_t frames, uint32_t copies, uint64_t seed)
{
    uint32_t *first_copy = must_allocate(trace->sprite_count + 1, sizeof *first_copy);
    uint64_t random = seed;
    for (uint32_t i = 0; i < trace->sprite_count; i++)
        first_copy[i + 1] = first_copy[i] + (seed ? draw_copies(copies, &random) : copies);
    workload load = {
        .sizes = must_allocate(first_copy[trace->sprite_count], sizeof *load.sizes),
        .removes = must_allocate(first_copy[trace->sprite_count], sizeof *load.removes),
        .frames = must_allocate(trace->frame_count, sizeof *load.frames),
    };
    uint64_t removed_before = 0, removed = 0;
    for (uint32_t i = 0; i < trace->op_count && load.frame_count < frames; i++) {
        ag_trace_op op = trace->ops[i];
        if (op.verb == AG_TRACE_FRAME) {
            uint64_t area = load.added_area - removed_before;
            load.frames[load.frame_count++] =
                (workload_frame){load.sprite_count, load.remove_count, area};
            load.peak_area = area > load.peak_area ? area : load.peak_area;
            removed_before = removed;
            continue;
        }
        for (uint32_t copy = first_copy[op.sprite]; copy < first_copy[op.sprite + 1]; copy++) {
            if (op.verb == AG_TRACE_ADD) {
                sprite_size size = copy == first_copy[op.sprite]
                                       ? size_of(trace, op.sprite)
                                       : similar_size(trace, op.sprite, &random);
                load.sizes[load.sprite_count++] = size;
                load.added_area += size_area(size);
            } else {
                load.removes[load.remove_count++] = copy;
                removed += size_area(load.sizes[copy]);
            }
        }
    }
    free(first_copy);
    return load;
}

void workload_free(workload *load)
{
    free(load->sizes);
    free(load->removes);
    free(load->frames);
}
