/* Whatever a lack of memory breaks first, the program must name memory as the cause. */
#include "program.h"

#include "png_samples.h"

#include <png.h>
#include <sys/stat.h>

enum { MIB = 1024 };

static void assert_blames_memory(outcome result, const char *cause)
{
    assert_int_equal(result.exit_code, 2);
    assert_contains(result.err, cause);
    assert_null(strstr(result.err, "fail"));
}

SCRATCH_TEST(the_demo_blames_memory_for_a_page_that_it_cannot_have)
{
    /* This makes pages of 64 MiB, and the demo fills more than three. */
    assert_int_equal(mkdir("large", 0777), 0);
    write_png_sample("large/a.png",
                     &(png_sample){2040, 2040, PNG_COLOR_TYPE_GRAY, 1, false, false});
    assert_blames_memory(
        run_with_memory(256 * MIB, "demo --images large --seconds 0.01 --readers 1"),
        "out of memory: the atlas was refused");
}

SCRATCH_TEST(the_demo_names_the_limit_when_a_thread_cannot_start)
{
    static const char cause[] = "out of memory, which is limited to 131072 KiB (ulimit -v)";
    assert_blames_memory(run_with_memory(128 * MIB, "demo --readers 256"), cause);
    assert_blames_memory(run_with_memory(128 * MIB, "demo --workers 256"), cause);
}

SCRATCH_TEST(the_demo_runs_or_blames_memory_under_any_limit)
{
    assert_int_equal(mkdir("icon", 0777), 0);
    write_png_sample("icon/a.png", &(png_sample){64, 64, PNG_COLOR_TYPE_GRAY, 1, false, false});
    unsigned limit = 32 * MIB;
    for (outcome result;
         (result = run_with_memory(limit, "demo --images icon --seconds 0.01 --readers 1"))
             .exit_code;
         limit += MIB / 2)
        assert_blames_memory(result, "out of memory");
    assert_true(limit > 32 * MIB);
}

SCRATCH_TEST(replay_blames_memory_for_a_page_that_it_cannot_have)
{
    write_text("t", "page 16384 16384\nadd a 1 1\n");
    static const char cause[] = "out of memory: the atlas was refused";
    assert_blames_memory(run_with_memory(256 * MIB, "replay t"), cause);
    assert_blames_memory(run_with_memory(256 * MIB, "replay t --frames-in-flight 3"), cause);
}
