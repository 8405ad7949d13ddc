/* Usage: time_moves vulkan|gl|gles
 *
 * Times uploads and moves on a device, without validation. Each frame runs alone, and draws
 * nothing. "CPU" is the flush, which has only to record; "device" is from then until the frame has
 * been read back, less what an empty frame takes. Each figure is the median of several rounds. */
#include "device.h"
#include "support/rng.h"

#include <time.h>

enum { PAGE_SIDE = 2048, SPRITES = 2000, LARGEST = 128, ROUNDS = 7, EMPTY_FRAMES = 31 };

typedef struct cost {
    double cpu_us, device_us;
    double frames, sprites, texels;
} cost;

static const test_device *timed;
static ag_atlas *atlas;
static uint64_t frame;

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static ag_atlas_stats get_stats(void)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    TRY(ag_atlas_get_stats(atlas, &stats));
    return stats;
}

static void plan(void)
{
    ag_atlas_tick(atlas);
    TRY(ag_atlas_reclaim(atlas));
    TRY(ag_atlas_step(atlas));
}

static cost run_frame(void)
{
    double start = now_us();
    (void)timed->flush(atlas, ++frame);
    double flushed = now_us();
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(atlas));
    timed->draw(&(scene){frame, snapshot, &(quad){.x0 = 0}, 0, true});
    timed->finish(frame);
    double finished = now_us();
    ag_snapshot_release(snapshot);
    return (cost){.cpu_us = flushed - start, .device_us = finished - flushed};
}

/* Runs frames until the atlas has nothing for the back end. */
static cost run_until_idle(double empty_us)
{
    cost total = {0};
    for (int idle = 0; idle < 3; idle++) {
        plan();
        if (!get_stats().reserved_area && !get_stats().queued_changes) {
            run_frame();
            continue;
        }
        cost one = run_frame();
        total.cpu_us += one.cpu_us;
        total.device_us += one.device_us - empty_us;
        total.frames++;
        idle = 0;
    }
    return total;
}

static void run_round(cost *uploads, cost *moves)
{
    static uint8_t pixels[LARGEST * LARGEST * 4];
    static ag_sprite sprites[SPRITES];
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_ATLAS_NO_THREADS | AG_ATLAS_NO_COMPACTION,
        .backend = timed->open(&(device_options){.layered = true}),
        .page_width = PAGE_SIDE,
        .max_pages = 8,
    };
    TRY(ag_atlas_create(&desc, &atlas));
    frame = 0;
    double empty[EMPTY_FRAMES];
    for (int i = 0; i < EMPTY_FRAMES; i++)
        empty[i] = run_frame().device_us;
    double empty_us = median(empty, EMPTY_FRAMES);

    rng random = {1};
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)rng_next(&random);
    for (int i = 0; i < SPRITES; i++) {
        ag_sprite_desc image = {sizeof image, .width = rng_between(&random, 32, LARGEST),
                                .height = rng_between(&random, 32, LARGEST), .pixels = pixels};
        TRY(ag_atlas_add(atlas, &image, &sprites[i], NULL));
    }
    *uploads = run_until_idle(empty_us);
    uploads->sprites = get_stats().sprites;
    uploads->texels = (double)get_stats().live_area;

    for (int i = 0; i < SPRITES; i++)
        if (rng_chance(&random, 60))
            TRY(ag_atlas_remove(atlas, sprites[i], NULL));
    run_until_idle(empty_us);
    ag_atlas_set_move_budget(atlas, PAGE_SIDE * PAGE_SIDE / 4);
    *moves = run_until_idle(empty_us);
    moves->sprites = (double)get_stats().sprites_moved;
    moves->texels = (double)get_stats().texels_moved;
    TRY(ag_atlas_destroy(atlas));
    timed->close();
}

static void print(const char *title, const cost rounds[ROUNDS])
{
    double cpu[ROUNDS], device[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        cpu[i] = rounds[i].cpu_us / rounds[i].sprites;
        device[i] = rounds[i].device_us / rounds[i].sprites;
    }
    printf("%s: %.0f sprites, %.1f MiB, %.0f frames; per sprite, CPU %.2f us, device %.2f us\n",
           title, rounds->sprites, rounds->texels * 4 / (1 << 20), rounds->frames,
           median(cpu, ROUNDS), median(device, ROUNDS));
}

int main(int argc, char **argv)
{
    timed = argc == 2 ? find_device(argv[1]) : NULL;
    if (!timed || !timed->is_gpu) {
        fputs("usage: time_moves vulkan|gl|gles\n", stderr);
        return 2;
    }
    const char *device = timed->start(false);
    if (!device)
        return without_driver(timed->name);
    cost uploads[ROUNDS], moves[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        run_round(&uploads[i], &moves[i]);
    printf("%s on %s\n", timed->name, device);
    print("uploads", uploads);
    print("moves", moves);
    timed->stop();
    return 0;
}
