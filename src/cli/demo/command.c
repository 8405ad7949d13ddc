#include "cli/commands.h"
#include "cli/common/allocator.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/demo/artwork.h"
#include "cli/demo/battle.h"
#include "cli/demo/image_folder.h"
#include "cli/demo/png_file.h"
#include "cli/demo/renderers.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_SECONDS 86400

typedef struct picture_file {
    char *path;
    output out;
} picture_file;

typedef struct demo_job {
    /* From the command line: */
    const char *image_folder, *out_folder;
    double seconds;
    uint64_t readers, workers;
    bool json;

    image_set images;
    size_t images_loaded, images_skipped;
    picture_file before, after;
    program_allocator allocator;
    battle_result result;
} demo_job;

static bool parse(demo_job *job, int argc, char **argv, int *exit_code)
{
    const option_spec options[] = {
        {"images", "DIR", "use every PNG under DIR (default: its own sprites)",
         .text = &job->image_folder},
        {"seconds", "N", "how long to play (default: 6)", .decimal = &job->seconds, .least = 0.01,
         .most = MOST_SECONDS},
        {"readers", "N", "render threads (default: 4)", .number = &job->readers, .least = 1,
         .most = MOST_RENDERERS},
        {"workers", "N", "copy workers (default: 2)", .number = &job->workers, .least = 1,
         .most = AG_MAX_WORKERS},
        {"out", "DIR", "write the pages to before.png and after.png in DIR",
         .text = &job->out_folder},
        {"json", NULL, "print the summary as one JSON object", .flag = &job->json},
    };
    command_spec command = {
        .name = "demo",
        .about = "Plays a battle. Portraits, icons and decals load and expire, and the atlas\n"
                 "compacts, while render threads compare what they sample with the source images.",
        .options = options,
        .option_count = sizeof options / sizeof *options};
    return parse_options(&command, argc, argv, exit_code);
}

static bool load_images(demo_job *job, failure *why)
{
    if (!job->image_folder)
        return draw_artwork(&job->images, why);
    bool ok = load_image_folder(job->image_folder, &job->images, &job->images_skipped, why);
    job->images_loaded = job->images.count;
    return ok;
}

static bool open_picture(picture_file *file, const char *folder, const char *name, failure *why)
{
    if (asprintf(&file->path, "%s/%s", folder, name) < 0) {
        file->path = NULL;
        return FAIL(why, "out of memory");
    }
    file->out.path = file->path;
    return open_output(&file->out, why);
}

static bool open_pictures(demo_job *job, failure *why)
{
    return !job->out_folder || (make_folder(job->out_folder, why) &&
                                open_picture(&job->before, job->out_folder, "before.png", why) &&
                                open_picture(&job->after, job->out_folder, "after.png", why));
}

static bool save_picture(picture_file *file, const image *picture, failure *why)
{
    if (!file->path)
        return true;
    if (!begin_output(&file->out, why))
        return false;
    bool encoded = write_png(file->out.file, picture, why);
    return close_output(&file->out, why) && encoded; /* a failed write explains it better */
}

static bool run(demo_job *job, failure *why)
{
    if (!open_allocator(&job->allocator, why))
        return false;
    battle_settings settings = {.images = &job->images,
                                .seconds = job->seconds,
                                .readers = (uint32_t)job->readers,
                                .workers = (uint32_t)job->workers,
                                .draw_pictures = job->out_folder != NULL,
                                .backend = open_cpu_backend(&job->allocator.hooks, why),
                                .allocator = &job->allocator.hooks,
                                .logger = &job->allocator.logger};
    if (!settings.backend)
        return false;
    bool ok = play_battle(&settings, &job->result, why);
    if (!ok)
        explain_by_memory(&job->allocator, "try fewer --readers or --workers, or smaller images",
                          why);
    settings.backend->close(settings.backend);
    return ok && save_picture(&job->before, &job->result.before, why) &&
           save_picture(&job->after, &job->result.after, why);
}

static bool print_json(const demo_job *job, failure *why)
{
    const battle_result *result = &job->result;
    /* clang-format off */
    json_t *more = json_pack("{sI sI sI sI sI sI so so}",
                             "images_loaded", (json_int_t)job->images_loaded,
                             "images_skipped", (json_int_t)job->images_skipped,
                             "page_side", (json_int_t)result->page_side,
                             "pages_before", (json_int_t)result->pages_before,
                             "pages_after", (json_int_t)result->pages_after,
                             "pages_bound", (json_int_t)result->pages_bound,
                             "commit_p50_us", rounded_json(result->commit_p50_us, 2),
                             "commit_p99_us", rounded_json(result->commit_p99_us, 2));
    /* clang-format on */
    return print_json_summary(&result->sums, more, why);
}

static void print_summary(const demo_job *job)
{
    const battle_result *result = &job->result;
    const ag_atlas_stats *atlas = &result->sums.atlas;
    if (job->image_folder)
        print_row("images", "%zu loaded, %zu skipped", job->images_loaded, job->images_skipped);
    print_row("frames", "%" PRIu64 " (render threads: %" PRIu64 ", copy workers: %" PRIu64 ")",
              result->sums.frames, job->readers, job->workers);
    print_row("sprites", "%" PRIu64 " added, %" PRIu64 " updated, %" PRIu64 " moved",
              atlas->sprites_added, atlas->sprites_updated, atlas->sprites_moved);
    print_row("pages", "%u before the last compaction, %u after (lower bound: %u), each %ux%u",
              result->pages_before, result->pages_after, result->pages_bound, result->page_side,
              result->page_side);
    print_row("commit latency", "p50 %.1f us, p99 %.1f us (commits: %" PRIu64 ")",
              result->commit_p50_us, result->commit_p99_us, atlas->commits);
    print_pixel_row(&result->sums.pixels);
    if (job->out_folder)
        print_row("pictures", "%s, %s", job->before.path, job->after.path);
    else
        print_row("pictures", "none; --out DIR writes the pages before and after");
}

static void clean_up(demo_job *job)
{
    abandon_output(&job->before.out);
    abandon_output(&job->after.out);
    free(job->before.path);
    free(job->after.path);
    free(job->result.before.pixels);
    free(job->result.after.pixels);
    close_allocator(&job->allocator);
    free_images(&job->images);
}

int demo_command(int argc, char **argv)
{
    demo_job job = {.seconds = 6, .readers = 4, .workers = 2};
    int exit_code;
    if (!parse(&job, argc, argv, &exit_code))
        return exit_code;
    failure why;
    if (load_images(&job, &why) && open_pictures(&job, &why) && run(&job, &why) &&
        (!job.json || print_json(&job, &why))) {
        if (!job.json)
            print_summary(&job);
        exit_code = exit_code_of_check(&job.result.sums.pixels);
    } else {
        complain("%s", why.text);
        exit_code = EXIT_CANNOT_RUN;
    }
    clean_up(&job);
    return exit_code;
}
