#include "cli/commands.h"
#include "cli/common/allocator.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/replay/report.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define GIB (UINT64_C(1) << 30)
#define DEFAULT_PAGE_MEMORY (4 * GIB) /* at least one page of the largest size */
#define MOST_PAGE_MEMORY (64 * GIB)
#define MOST_MOVE_BUDGET 1e15
#define NOT_GIVEN UINT64_MAX

typedef struct replay_job {
    /* From the command line: */
    const char *trace_path, *backend_name, *report_frames;
    extent page;
    uint64_t max_pages, move_budget, gutter, frames_in_flight;
    bool no_compact, json;
    output log, html;

    const char *trace_name;
    FILE *trace_file;
    ag_trace trace;
    program_allocator allocator;
    replay_settings settings;
    report report;
    progress bar;
    replay_result result;
} replay_job;

static bool parse(replay_job *job, int argc, char **argv, int *exit_code)
{
    const option_spec options[] = {
        {"page", "WxH", "page size (default: the trace's)", .size = &job->page, .least = 1,
         .most = AG_MAX_PAGE_SIDE},
        {"max-pages", "N", "refuse adds past this (default: as fit in 4 GiB)",
         .number = &job->max_pages, .least = 1, .most = AG_MAX_PAGES},
        {"move-budget", "PIXELS", "texels moved a frame (default: a quarter page)",
         .number = &job->move_budget, .most = MOST_MOVE_BUDGET},
        {"gutter", "N", "texels around each sprite (default: 0)", .number = &job->gutter,
         .most = AG_MAX_GUTTER},
        {"no-compact", NULL, "never move a sprite", .flag = &job->no_compact},
        {"frames-in-flight", "N", "how many frames the GPU is behind (default: 1)",
         .number = &job->frames_in_flight, .least = 1, .most = MOST_FRAMES_IN_FLIGHT},
        {"backend", "NAME", "cpu, vulkan, gl, sdl-gpu or d3d11 (default: cpu)",
         .text = &job->backend_name},
        {"log", "FILE", "write the layout log", .text = &job->log.path},
        {"report", "FILE.html", "write a page with charts and layouts", .text = &job->html.path},
        {"report-frames", "N,...", "frames that the report draws (default: 8, spread)",
         .text = &job->report_frames},
        {"json", NULL, "print the summary as one JSON object", .flag = &job->json},
    };
    command_spec command = {
        "replay",
        "Drives an atlas from a trace, with real pixels that it checks. TRACE is a file,\n"
        "or - for standard input, with one operation a line:\n"
        "  page WIDTH HEIGHT | add ID WIDTH HEIGHT | remove ID | frame | # comment",
        "TRACE",
        &job->trace_path,
        options,
        sizeof options / sizeof *options};
    return parse_options(&command, argc, argv, exit_code);
}

static bool load_trace(replay_job *job, failure *why)
{
    bool piped = strcmp(job->trace_path, "-") == 0;
    job->trace_name = piped ? "standard input" : job->trace_path;
    job->trace_file = piped ? stdin : fopen(job->trace_path, "rb");
    if (!job->trace_file)
        return FAIL(why, "cannot open %s: %s", job->trace_path, strerror(errno));
    ag_trace_error error;
    if (ag_trace_read(job->trace_file, &job->trace, &error))
        return true;
    return error.line ? FAIL(why, "%s:%u: %s", job->trace_name, error.line, error.cause)
                      : FAIL(why, "%s: %s", job->trace_name, error.cause);
}

static bool choose_settings(replay_job *job, failure *why)
{
    extent page = job->page;
    if (!page.width)
        page = (extent){job->trace.page_width, job->trace.page_height};
    if (!page.width)
        return FAIL(why, "%s: no page size; start it with 'page WIDTH HEIGHT', or give --page",
                    job->trace_name);
    if (2 * job->gutter >= page.width || 2 * job->gutter >= page.height)
        return FAIL(why, "a gutter of %" PRIu64 " leaves no room on a page of %ux%u", job->gutter,
                    page.width, page.height);
    uint64_t area = (uint64_t)page.width * page.height, bytes = area * TEXEL_BYTES;
    uint64_t pages = job->max_pages ? job->max_pages : DEFAULT_PAGE_MEMORY / bytes;
    if (pages > AG_MAX_PAGES)
        pages = AG_MAX_PAGES;
    if (pages * bytes > MOST_PAGE_MEMORY)
        return FAIL(why,
                    "%" PRIu64 " pages of %ux%u are over the limit of %" PRIu64 " GiB of page "
                    "memory; at this size --max-pages can be %" PRIu64 " at most",
                    pages, page.width, page.height, MOST_PAGE_MEMORY / GIB,
                    MOST_PAGE_MEMORY / bytes);
    uint64_t budget = job->move_budget == NOT_GIVEN ? (area + 3) / 4 : job->move_budget;
    job->settings = (replay_settings){.page_width = page.width,
                                      .page_height = page.height,
                                      .max_pages = (uint32_t)pages,
                                      .gutter = (uint32_t)job->gutter,
                                      .move_budget = job->no_compact ? 0 : budget,
                                      .frames_in_flight = (uint32_t)job->frames_in_flight};
    return true;
}

static bool open_outputs(replay_job *job, failure *why)
{
    if (job->report_frames && !job->html.path)
        return FAIL(why, "--report-frames needs --report");
    if (job->html.path &&
        !create_report(&job->report, &job->trace, &job->settings, job->report_frames, why))
        return false;
    if (!open_output(&job->log, why) || !open_output(&job->html, why))
        return false;
    if (same_file(job->log.file, job->trace_file) || same_file(job->html.file, job->trace_file))
        return FAIL(why, "will not write over the trace, %s", job->trace_name);
    if (same_file(job->log.file, job->html.file))
        return FAIL(why, "--log and --report name the same file, %s", job->log.path);
    return true;
}

static bool on_frame(void *user, const replayed_frame *frame, failure *why)
{
    replay_job *job = user;
    show_progress(&job->bar, (double)frame->number / job->trace.frame_count,
                  "frame %u of %u, pages %u", frame->number, job->trace.frame_count,
                  frame->figures.pages);
    return check_output(&job->log, why) &&
           (!job->html.path || report_frame(&job->report, frame, why));
}

static bool run(replay_job *job, failure *why)
{
    replay_settings *settings = &job->settings;
    if (!open_allocator(&job->allocator, why))
        return false;
    settings->allocator = &job->allocator.hooks;
    settings->logger = &job->allocator.logger;
    settings->backend =
        open_backend(job->backend_name, settings->frames_in_flight > 1, settings->allocator, why);
    if (!settings->backend || !begin_output(&job->log, why))
        return false;
    settings->log = job->log.file;
    settings->on_frame = on_frame;
    settings->user = job;
    job->bar = start_progress();
    bool ok = run_replay(&job->trace, settings, &job->result, why);
    clear_progress(&job->bar);
    if (!ok)
        explain_by_memory(&job->allocator, "try a smaller --page or --max-pages", why);
    if (!ok || !close_output(&job->log, why) || !begin_output(&job->html, why))
        return false;
    if (job->html.file)
        write_report(&job->report, job->html.file, job->trace_name, &job->result);
    return close_output(&job->html, why);
}

static bool print_json(const replay_result *result, failure *why)
{
    /* clang-format off */
    json_t *more = json_pack("{sI sI sI so so sI}",
                             "sprites_refused", (json_int_t)result->sprites_refused,
                             "texels_added", (json_int_t)result->texels_added,
                             "texels_refused", (json_int_t)result->texels_refused,
                             "mean_pages", rounded_json(result->mean_pages, 4),
                             "mean_pages_bound", rounded_json(result->mean_bound, 4),
                             "peak_pages", (json_int_t)result->peak_pages);
    /* clang-format on */
    return print_json_summary(&result->sums, more, why);
}

static void print_summary(const replay_result *result)
{
    const ag_atlas_stats *atlas = &result->sums.atlas;
    double added = result->texels_added ? (double)result->texels_added : 1;
    print_row("frames", "%" PRIu64 " (commits: %" PRIu64 ")", result->sums.frames, atlas->commits);
    print_row("pages", "%.2f on average (lower bound: %.2f), %u at the peak", result->mean_pages,
              result->mean_bound, result->peak_pages);
    print_row("sprites added", "%" PRIu64, atlas->sprites_added);
    print_row("sprites refused", "%" PRIu64 " (%.2f%% of the area asked for)",
              result->sprites_refused, 100 * (double)result->texels_refused / added);
    print_row("sprites moved", "%" PRIu64 " (%.2f texels for each one added)", atlas->sprites_moved,
              (double)atlas->texels_moved / added);
    print_pixel_row(&result->sums.pixels);
}

static void clean_up(replay_job *job)
{
    if (job->settings.backend)
        job->settings.backend->close(job->settings.backend);
    close_allocator(&job->allocator);
    abandon_output(&job->log);
    abandon_output(&job->html);
    destroy_report(&job->report);
    if (job->trace.store)
        ag_trace_free(&job->trace);
    if (job->trace_file)
        fclose(job->trace_file);
}

int replay_command(int argc, char **argv)
{
    replay_job job = {.backend_name = "cpu", .move_budget = NOT_GIVEN, .frames_in_flight = 1};
    int exit_code;
    if (!parse(&job, argc, argv, &exit_code))
        return exit_code;
    failure why;
    bool ok = load_trace(&job, &why) && choose_settings(&job, &why) && open_outputs(&job, &why) &&
              run(&job, &why);
    clean_up(&job);
    if (ok && job.result.sprites_too_large)
        complain("adds refused as too large for a page of %ux%u: %" PRIu64, job.settings.page_width,
                 job.settings.page_height, job.result.sprites_too_large);
    if (!ok || (job.json && !print_json(&job.result, &why))) {
        complain("%s", why.text);
        return EXIT_CANNOT_RUN;
    }
    if (!job.json)
        print_summary(&job.result);
    return exit_code_of_check(&job.result.sums.pixels);
}
