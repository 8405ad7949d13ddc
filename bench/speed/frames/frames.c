/* What a render loop pays for an atlas at its defaults, beside a shelf allocator behind a mutex.
 *
 * An atlas with threads gets a pause after each frame, in which they can work. A frame that follows
 * a pause is slower for anyone, so it is compared with a shelf that pauses too. The contenders take
 * turns. Times are the best of the rounds, and the other figures are means. */
#include "benchmarks.h"
#include "common/hosts.h"
#include "frames/renderers.h"

#include <math.h>
#include <sys/resource.h>

enum {
    COMMON_PAGE_SIDE = 1024,
    GLYPH_PAGE_SIDE = 2048,
    SCALED_CHANGES = 600000,
    QUICK_CHANGES = 3000
};

typedef struct contender {
    const char *name;
    renderer_kind kind;
    bool pauses;
    int rounds;
} contender;

static const contender contenders[] = {
    {"shelf", WITH_SHELF, false, 3},
    {"no threads", WITHOUT_THREADS, false, 3},
    {"no compaction", WITHOUT_COMPACTION, false, 1},
    {"shelf with pauses", WITH_SHELF, true, 2},
    {"threads", WITH_THREADS, true, 2},
};

typedef struct figures {
    double pages, blocked_percent;
    double render_ns, process_ns; /* of CPU time, for each change */
    double p99_ns;                /* of a frame's wall time */
} figures;

static long times_blocked(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw;
}

/* What the clocks add to a frame's CPU time, which is more than a shelf's quiet frame takes. */
static double cost_of_clocks(void)
{
    series costs = {0};
    for (int i = 0; i < 1000; i++) {
        uint64_t start = thread_cpu_ns();
        now_ns();
        now_ns();
        series_add(&costs, (double)(thread_cpu_ns() - start));
    }
    return take_quantile(&costs, 0.5);
}

static double cpu_of_other_threads(void)
{
    double own = (double)thread_cpu_ns();
    return (double)read_clock(CLOCK_PROCESS_CPUTIME_ID) - own;
}

static figures play(const settings *run, const contender *who, const workload *load)
{
    renderer *player = renderer_create(who->kind, load);
    series walls = {0};
    figures sums = {0};
    double clocks = cost_of_clocks(), others = cpu_of_other_threads();
    for (uint32_t frame = 0; frame < load->frame_count; frame++) {
        long blocked = times_blocked();
        uint64_t cpu = thread_cpu_ns(), wall = now_ns();
        sums.pages += renderer_play_frame(player);
        wall = now_ns() - wall;
        sums.render_ns += (double)(thread_cpu_ns() - cpu) - clocks;
        sums.blocked_percent += times_blocked() > blocked ? 100 : 0;
        series_add(&walls, (double)wall);
        if (who->pauses)
            pause_between_frames(run);
    }
    others = fmax(cpu_of_other_threads() - others, 0);
    renderer_destroy(player);
    return (figures){sums.pages / load->frame_count, sums.blocked_percent / load->frame_count,
                     sums.render_ns / load->change_count,
                     (sums.render_ns + others) / load->change_count, take_quantile(&walls, 0.99)};
}

static void merge(figures *all, figures next, int earlier_rounds)
{
    if (earlier_rounds == 0)
        *all = next;
    all->pages += (next.pages - all->pages) / (earlier_rounds + 1);
    all->blocked_percent += (next.blocked_percent - all->blocked_percent) / (earlier_rounds + 1);
    all->render_ns = fmin(all->render_ns, next.render_ns);
    all->process_ns = fmin(all->process_ns, next.process_ns);
    all->p99_ns = fmin(all->p99_ns, next.p99_ns);
}

static void compare(const settings *run, const char *scenario, workload load, bool only_pages)
{
    figures all[COUNT_OF(contenders)] = {0};
    for (int round = 0; round < (run->quick || only_pages ? 1 : contenders[0].rounds); round++)
        for (size_t i = 0; i < COUNT_OF(contenders); i++)
            if (round < contenders[i].rounds && !(only_pages && contenders[i].pauses))
                merge(&all[i], play(run, &contenders[i], &load), round);
    for (size_t i = 0; i < COUNT_OF(contenders); i++) {
        const char *name = contenders[i].name;
        if (!(only_pages && contenders[i].pauses))
            report_value("frame pages", scenario, name, all[i].pages);
        if (only_pages)
            continue;
        report_value("frame render", scenario, name, all[i].render_ns);
        report_value("frame process", scenario, name, all[i].process_ns);
        report_value("frame p99", scenario, name, all[i].p99_ns);
        report_value("frame blocked", scenario, name, all[i].blocked_percent);
    }
    free_workload(&load);
}

static void *do_nothing(void *argument)
{
    return argument;
}

void bench_frames(const settings *run)
{
    /* The C library's locks are cheaper until a process has started a thread, as any engine has. */
    pthread_join(start_thread(do_nothing, NULL), NULL);
    uint32_t whole = run->quick ? QUICK_CHANGES : UINT32_MAX;
    uint32_t scaled = run->quick ? QUICK_CHANGES : SCALED_CHANGES;
    for (const bench_trace *next = run->traces; next < run->traces + run->trace_count; next++) {
        char scenario[sizeof next->name + 32];
        report_value("frame traces", next->name, next->is_named ? "named" : "own",
                     next->trace.op_count);
        compare(run, next->name, make_workload(next, 0, 4, whole), false);
        if (next->has_glyphs && next->largest_side <= GLYPH_PAGE_SIDE) {
            snprintf(scenario, sizeof scenario, "%s at %d", next->name, GLYPH_PAGE_SIDE);
            compare(run, scenario, make_workload(next, GLYPH_PAGE_SIDE, 1, scaled), false);
        }
        if (next->largest_side <= COMMON_PAGE_SIDE) {
            snprintf(scenario, sizeof scenario, "%s at %d", next->name, COMMON_PAGE_SIDE);
            compare(run, scenario, make_workload(next, COMMON_PAGE_SIDE, 1, scaled), true);
        }
    }
}
