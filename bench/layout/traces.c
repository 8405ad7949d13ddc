/* The traces, played by the layout and by the baseline under the same rules. */
#include "packer.h"
#include "sections.h"

#include "atlasgate/base.h"

#include <math.h>

enum { TIMED_RUNS = 3, QUICK_PART = 20, SCALING_PART = 5, SCALE = 10 };

static workload load_of(const suite *all, const named_trace *source, uint32_t part, uint32_t copies)
{
    part *= all->quick ? QUICK_PART : 1;
    return workload_make(&source->trace, 1 + source->trace.frame_count / part, copies, all->seed);
}

static rules many_pages(const named_trace *source, double side_scale)
{
    uint32_t width = (uint32_t)(source->trace.page_width * side_scale);
    uint32_t height = (uint32_t)(source->trace.page_height * side_scale);
    return (rules){width, height, AG_MAX_PAGES, .budget = (uint64_t)width * height / 4};
}

/* 90% full at the peak. */
static rules one_page(const workload *load)
{
    uint32_t side = 16 * (uint32_t)ceil(sqrt((double)load->peak_area / 0.9) / 16);
    return (rules){side, side, 1, .budget = (uint64_t)side * side / 16};
}

typedef struct contest {
    outcome ours, theirs;
} contest;

/* The two take turns, so that a busy spell of the machine falls on both, and keep their best. */
static contest hold_contest(const workload *load, const rules *given, int runs)
{
    contest best = {replay(&layout_packer, load, given), replay(&repack_packer, load, given)};
    while (--runs > 0) {
        best.ours.ns_per_op =
            fmin(best.ours.ns_per_op, replay(&layout_packer, load, given).ns_per_op);
        best.theirs.ns_per_op =
            fmin(best.theirs.ns_per_op, replay(&repack_packer, load, given).ns_per_op);
    }
    return best;
}

static double operations(const workload *load)
{
    return (double)load->sprite_count + load->remove_count;
}

static void begin_targets(suite *all, const char *title)
{
    static const column none[] = {{0}};
    report_table(&all->out, title, none);
}

void compare_on_many_pages(suite *all)
{
    static const column columns[] = {{"bound", 3}, {"pages", 3},        {"repack", 3},
                                     {"peak", 0},  {"moved", 2},        {"repack moved", 2},
                                     {"ns/op", 0}, {"repack ns/op", 0}, {0}};
    report_table(&all->out, "Many pages", columns);
    double log_excess = 0, count = 0, our_ns = 0, their_ns = 0, most_moved = 0, against_repack = 0;
    for (const named_trace *each = all->traces; each < all->traces + all->trace_count; each++) {
        if (each->always_full)
            continue;
        workload load = load_of(all, each, 1, 1);
        rules given = many_pages(each, 1);
        contest both = hold_contest(&load, &given, all->quick ? 1 : TIMED_RUNS);
        outcome ours = both.ours, theirs = both.theirs;
        report_row(&all->out, each->name,
                   (double[]){ours.mean_bound, ours.mean_pages, theirs.mean_pages, ours.peak_pages,
                              ours.moved_per_added, theirs.moved_per_added, ours.ns_per_op,
                              theirs.ns_per_op});
        log_excess += log(ours.mean_pages / ours.mean_bound);
        count++;
        our_ns += ours.ns_per_op * operations(&load);
        their_ns += theirs.ns_per_op * operations(&load);
        most_moved = fmax(most_moved, ours.moved_per_added);
        against_repack = fmax(against_repack, ours.mean_pages / theirs.mean_pages);
        workload_free(&load);
    }
    if (count == 0)
        return;
    begin_targets(all, "Targets on many pages");
    report_target(&all->out, "pages over the bound, geometric mean", exp(log_excess / count), 1.12);
    report_target(&all->out, "pages over the repack's, worst trace", against_repack, 1);
    report_target(&all->out, "moved per added, worst trace", most_moved, 0.6);
    report_target(&all->out, "time over the repack's, all traces together", our_ns / their_ns,
                  1.0 / 8);
}

static void report_pressure(suite *all, const workload *load, const rules *given, contest both)
{
    int runs = all->quick ? 1 : 2;
    double ours = worst_frame(&layout_packer, load, given, runs + !all->quick);
    double theirs = worst_frame(&repack_packer, load, given, runs);
    static const column columns[] = {{"us", 0}, {"repack us", 0}, {0}};
    report_table(&all->out, "One page, kept full", columns);
    report_row(&all->out, "worst frame", (double[]){ours, theirs});
    report_target(&all->out, "percent of the area refused", both.ours.refused_percent, 5);
    report_target(&all->out, "moved per added", both.ours.moved_per_added, 2);
    report_target(&all->out, "time over the repack's", both.ours.ns_per_op / both.theirs.ns_per_op,
                  1);
    report_target(&all->out, "worst frame over the repack's", ours / theirs, 0.1);
}

void compare_on_one_page(suite *all)
{
    static const column columns[] = {
        {"side", 0},         {"refused %", 2}, {"repack refused %", 2}, {"moved", 2},
        {"repack moved", 2}, {"ns/op", 0},     {"repack ns/op", 0},     {0}};
    report_table(&all->out, "One page", columns);
    double most_refused = 0, most_moved = 0;
    workload pressure = {0};
    contest under_pressure = {0};
    for (const named_trace *each = all->traces; each < all->traces + all->trace_count; each++) {
        workload load = load_of(all, each, 1, 1);
        rules given = one_page(&load);
        contest both = hold_contest(&load, &given, 1);
        outcome ours = both.ours, theirs = both.theirs;
        report_row(&all->out, each->name,
                   (double[]){given.page_width, ours.refused_percent, theirs.refused_percent,
                              ours.moved_per_added, theirs.moved_per_added, ours.ns_per_op,
                              theirs.ns_per_op});
        if (each->always_full) {
            workload_free(&pressure);
            pressure = load;
            under_pressure = both;
            continue;
        }
        most_refused = fmax(most_refused, ours.refused_percent);
        most_moved = fmax(most_moved, ours.moved_per_added);
        workload_free(&load);
    }
    report_target(&all->out, "percent of the area refused, worst trace not kept full", most_refused,
                  0.5);
    report_target(&all->out, "moved per added, worst trace not kept full", most_moved, 0.6);
    if (pressure.frame_count) {
        rules given = one_page(&pressure);
        report_pressure(all, &pressure, &given, under_pressure);
    }
    workload_free(&pressure);
}

static outcome best_of_runs(const suite *all, const workload *load, rules given)
{
    outcome best = replay(&layout_packer, load, &given);
    for (int run = 1; run < TIMED_RUNS && !all->quick; run++)
        best.ns_per_op = fmin(best.ns_per_op, replay(&layout_packer, load, &given).ns_per_op);
    return best;
}

void measure_scaling(suite *all)
{
    static const column columns[] = {{"ns/op", 0},
                                     {"more pages ns/op", 0},
                                     {"over bound", 3},
                                     {"larger pages ns/op", 0},
                                     {"larger over bound", 3},
                                     {0}};
    report_table(&all->out, "Ten times the sprites, in the first fifth of each trace", columns);
    double worst = 0;
    for (const named_trace *each = all->traces; each < all->traces + all->trace_count; each++) {
        if (each->always_full)
            continue;
        workload few = load_of(all, each, SCALING_PART, 1),
                 many = load_of(all, each, SCALING_PART, SCALE);
        outcome base = best_of_runs(all, &few, many_pages(each, 1));
        outcome more = best_of_runs(all, &many, many_pages(each, 1));
        outcome larger = best_of_runs(all, &many, many_pages(each, sqrt(SCALE)));
        report_row(&all->out, each->name,
                   (double[]){base.ns_per_op, more.ns_per_op, more.mean_pages / more.mean_bound,
                              larger.ns_per_op, larger.mean_pages / larger.mean_bound});
        worst = fmax(worst, fmax(more.ns_per_op, larger.ns_per_op) / base.ns_per_op);
        workload_free(&few);
        workload_free(&many);
    }
    report_target(&all->out, "growth of the time per operation, worst trace", worst, 2);
}

void measure_variants(suite *all)
{
    static const column columns[] = {
        {"plain", 3},         {"rotation", 3}, {"between pages only", 3},
        {"3 frames held", 3}, {"no moves", 3}, {0}};
    report_table(&all->out, "Mean pages under other rules (kept full: percent refused)", columns);
    for (const named_trace *each = all->traces; each < all->traces + all->trace_count; each++) {
        workload load = load_of(all, each, 1, 1);
        rules plain = each->always_full ? one_page(&load) : many_pages(each, 1);
        rules variants[] = {plain, plain, plain, plain, plain};
        variants[1].rotate = true;
        variants[2].between_pages_only = true;
        variants[3].held_frames = 2;
        variants[4].budget = 0;
        double figures[MOST_COLUMNS];
        for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
            outcome got = replay(&layout_packer, &load, &variants[i]);
            figures[i] = each->always_full ? got.refused_percent : got.mean_pages;
        }
        report_row(&all->out, each->name, figures);
        workload_free(&load);
    }
}
