#include "program.h"

#include "cli/common/system.h"
#include "cli/demo/latency.h"
#include "cli/demo/png_file.h"
#include "png_samples.h"

#include <png.h>
#include <sys/stat.h>
#include <unistd.h>

/* How many pages of a picture are drawn, judging by each cell's first pixel. */
static unsigned pages_pictured(const char *path, uint32_t page_side)
{
    FILE *file = open_file(path, "rb");
    image picture;
    failure why;
    assert_true(read_png(file, SIZE_MAX, &picture, &why));
    fclose(file);
    unsigned pages = 0;
    for (uint32_t y = 0; y < picture.height; y += page_side + 16)
        for (uint32_t x = 0; x < picture.width; x += page_side + 16)
            pages += image_texel(&picture, x, y)[3] == 255;
    free(picture.pixels);
    return pages;
}

static void make_icon_folder(void)
{
    assert_true(ensure_folder("icons"));
    write_png_sample("icons/a.png", &(png_sample){9, 14, PNG_COLOR_TYPE_RGB, 8, false, false});
}

SCRATCH_TEST(the_demo_compacts_with_no_wrong_pixels_and_pictures_it)
{
    outcome result = run_ok("demo --seconds 0.3 --readers 2 --out new/folder --json");
    assert_int_equal(json_number(&result, "wrong_pixels"), 0);
    assert_int_equal(json_number(&result, "images_loaded"), 0);
    static const char *const positive[] = {"frames",        "commits",        "sprites_added",
                                           "sprites_moved", "pixels_checked", "commit_p50_us"};
    for (size_t i = 0; i < COUNT_OF(positive); i++)
        assert_true(json_number(&result, positive[i]) > 0);
    double before = json_number(&result, "pages_before"),
           after = json_number(&result, "pages_after");
    assert_true(json_number(&result, "pages_bound") <= after && after < before);
    uint32_t side = (uint32_t)json_number(&result, "page_side");
    assert_int_equal(pages_pictured("new/folder/before.png", side), before);
    assert_int_equal(pages_pictured("new/folder/after.png", side), after);
}

SCRATCH_TEST(files_that_cannot_be_used_are_named_and_skipped)
{
    make_icon_folder();
    assert_true(ensure_folder("icons/folder.png"));
    png_sample sample = {20, 5, PNG_COLOR_TYPE_PALETTE, 4, true, true};
    write_png_sample("icons/folder.png/é b.PNG", &sample);
    sample.width = MAX_IMAGE_SIDE + 1;
    write_png_sample("icons/wide.png", &sample);
    write_text("icons/text.png", "not a picture");
    write_text("icons/index.theme", "not looked at");

    outcome result = run("demo --images icons --seconds 0.01 --readers 1");
    assert_int_equal(result.exit_code, 0);
    assert_contains(result.out, "2 loaded, 2 skipped");
    assert_string_equal(result.err,
                        "atlasgate: skipped icons/text.png: not a PNG file\n"
                        "atlasgate: skipped icons/wide.png: too large: 4097x5 is over the limit of "
                        "4096x4096\n");
}

#if !AG_WINDOWS
SCRATCH_TEST(a_link_is_followed_only_to_a_regular_file)
{
    make_icon_folder();
    assert_int_equal(symlink("a.png", "icons/link.png") | symlink("gone", "icons/dangling.png") |
                         symlink(".", "icons/loop") | mkfifo("icons/pipe.png", 0666),
                     0);
    outcome result = run("demo --images icons/ --seconds 0.01 --readers 1");
    assert_int_equal(result.exit_code, 0);
    assert_contains(result.out, "2 loaded, 2 skipped");
    assert_string_equal(result.err,
                        "atlasgate: skipped icons/dangling.png: No such file or directory\n"
                        "atlasgate: skipped icons/pipe.png: not a regular file\n");
}
#endif

SCRATCH_TEST(a_folder_without_images_is_an_error)
{
    assert_refused("demo --images missing", "cannot open missing: No such file");
    assert_refused("demo --images .", "no usable PNG file under .");
}

SCRATCH_TEST(pictures_that_cannot_be_written_are_an_error)
{
    make_icon_folder();
    write_text("file", "");
    assert_refused("demo --images icons --out file", "cannot write file/before.png: " NOT_A_FOLDER);
    assert_refused("demo --images icons --out file/out", "cannot create the folder file/out");
#if !AG_WINDOWS
    assert_int_equal(symlink("/dev/full", "after.png"), 0);
    assert_refused("demo --images icons --seconds 0.01 --out .", "after.png: No space left");
#endif
}

TEST(percentiles_are_within_two_percent)
{
    latencies times = {0};
    assert_true(latency_percentile(&times, 50) == 0);
    for (uint64_t microseconds = 1; microseconds <= 1000; microseconds++)
        record_latency(&times, microseconds * 1000);
    assert_in_range(latency_percentile(&times, 50), 490, 510);
    assert_in_range(latency_percentile(&times, 99), 970, 1010);
}
