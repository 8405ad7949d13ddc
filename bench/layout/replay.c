#include "packer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static frame_work work_of(const workload *load, uint32_t frame)
{
    workload_frame before = frame ? load->frames[frame - 1] : (workload_frame){0};
    workload_frame now = load->frames[frame];
    return (frame_work){before.adds_end, now.adds_end, load->removes + before.removes_end,
                        now.removes_end - before.removes_end};
}

static double mean_bound(const workload *load, const rules *given)
{
    uint64_t page_area = (uint64_t)given->page_width * given->page_height, pages = 0;
    for (uint32_t frame = 0; frame < load->frame_count; frame++)
        pages += (load->frames[frame].area + page_area - 1) / page_area;
    return (double)pages / load->frame_count;
}

outcome replay(const packer *with, const workload *load, const rules *given)
{
    tally counts = {0};
    uint64_t page_frames = 0;
    uint32_t peak = 0;
    void *self = with->create(load, given, &counts);
    double start = thread_seconds();
    for (uint32_t frame = 0; frame < load->frame_count; frame++) {
        frame_work work = work_of(load, frame);
        with->play_frame(self, &work);
        page_frames += counts.pages;
        peak = counts.pages > peak ? counts.pages : peak;
    }
    double seconds = thread_seconds() - start;
    with->destroy(self);
    return (outcome){
        .mean_pages = (double)page_frames / load->frame_count,
        .mean_bound = mean_bound(load, given),
        .moved_per_added = (double)counts.moved_area / (double)load->added_area,
        .refused_percent = 100 * (double)counts.refused_area / (double)load->added_area,
        .peak_pages = peak,
        .ns_per_op = 1e9 * seconds / (load->sprite_count + load->remove_count),
    };
}

double worst_frame(const packer *with, const workload *load, const rules *given, int runs)
{
    double *best = must_allocate(load->frame_count, sizeof *best), worst = 0;
    for (int run = 0; run < runs; run++) {
        tally counts = {0};
        void *self = with->create(load, given, &counts);
        for (uint32_t frame = 0; frame < load->frame_count; frame++) {
            frame_work work = work_of(load, frame);
            double start = thread_seconds();
            with->play_frame(self, &work);
            double seconds = thread_seconds() - start;
            best[frame] = run ? fmin(best[frame], seconds) : seconds;
        }
        with->destroy(self);
    }
    for (uint32_t frame = 0; frame < load->frame_count; frame++)
        worst = fmax(worst, best[frame]);
    free(best);
    return 1e6 * worst;
}
