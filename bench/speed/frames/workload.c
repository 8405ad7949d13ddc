#include "frames/workload.h"

#include "common/measure.h"

#include <math.h>

/* One copy of the trace. Each starts a frame after the one before, so they rise and fall together.
 */
typedef struct trace_copy {
    const ag_trace_op *next;
    uint32_t *adds; /* for each sprite of the trace, the index of its change */
} trace_copy;

static void copy_frame(const ag_trace *trace, trace_copy *copy, workload *load, size_t *capacity)
{
    uint32_t frame_start = load->frame_starts[load->frame_count];
    for (const ag_trace_op *op; (op = copy->next++)->verb != AG_TRACE_FRAME;) {
        if (load->change_count == *capacity)
            load->changes =
                must_grow(load->changes, load->change_count, *capacity *= 2, sizeof *load->changes);
        bool adds = op->verb == AG_TRACE_ADD;
        uint32_t *add = &copy->adds[op->sprite];
        if (adds)
            *add = load->change_count;
        else if (*add >= frame_start)
            load->changes[*add].is_drawn = false;
        const ag_trace_sprite *size = &trace->sprites[op->sprite];
        load->changes[load->change_count++] =
            (change){*add, (uint16_t)size->width, (uint16_t)size->height, adds, adds};
    }
}

workload make_workload(const bench_trace *from, uint32_t page_side, uint32_t texel_bytes,
                       uint32_t most_changes)
{
    const ag_trace *trace = &from->trace;
    size_t capacity = trace->op_count;
    workload load = {.page_width = page_side ? page_side : trace->page_width,
                     .page_height = page_side ? page_side : trace->page_height,
                     .texel_bytes = texel_bytes,
                     .largest_side = from->largest_side,
                     .changes = must_allocate(capacity, sizeof *load.changes),
                     .frame_starts =
                         must_allocate(trace->frame_count + 1, sizeof *load.frame_starts)};
    double scale =
        (double)load.page_width * load.page_height / trace->page_width / trace->page_height;
    uint32_t count = (uint32_t)fmin(fmax(round(scale), 1), trace->frame_count), started = 0;
    trace_copy *copies = must_allocate(count, sizeof *copies);
    while (load.frame_count < trace->frame_count && load.change_count < most_changes) {
        if (started < count)
            copies[started++] =
                (trace_copy){trace->ops, must_allocate(trace->sprite_count, sizeof *copies->adds)};
        for (uint32_t i = 0; i < started; i++)
            copy_frame(trace, &copies[i], &load, &capacity);
        load.frame_starts[++load.frame_count] = load.change_count;
    }
    for (uint32_t i = 0; i < started; i++)
        free(copies[i].adds);
    free(copies);
    return load;
}

void free_workload(workload *load)
{
    free(load->changes);
    free(load->frame_starts);
}
