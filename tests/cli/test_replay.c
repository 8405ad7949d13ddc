#include "program.h"

#include <unistd.h>

/* Every sprite fills the page, so there is only one right layout. */
#define WHOLE_PAGES                                                                                \
    "page 8 8\nadd a 8 8\nframe\nremove a\nadd b 8 8\nframe\nremove b\nadd c 8 8\nframe\n"

SCRATCH_TEST(space_vacated_in_a_frame_is_free_from_the_next)
{
    write_text("t", WHOLE_PAGES);
    outcome result = run_ok("replay t --max-pages 1 --log log --json");
    char *log = read_text("log");
    assert_contains(log, "open 1\nplace a 1 0 0\nframe\n");
    assert_contains(log, "refuse b\n");
    assert_contains(log, "remove b\n");
    assert_contains(log, "place c ");
    free(log);
    assert_int_equal(json_number(&result, "frames"), 3);
    assert_int_equal(json_number(&result, "sprites_added"), 2);
    assert_int_equal(json_number(&result, "sprites_refused"), 1);
    assert_int_equal(json_number(&result, "texels_added"), 3 * 64);
    assert_int_equal(json_number(&result, "peak_pages"), 1);
    assert_int_equal(json_number(&result, "pixels_checked"), 2 * 2 * 64);
    assert_int_equal(json_number(&result, "wrong_pixels"), 0);
}

SCRATCH_TEST(space_is_free_once_the_frames_in_flight_have_passed)
{
    write_text("t", "page 8 8\nadd a 8 8\nframe\nremove a\nadd b 8 8\nframe\nadd c 8 8\nframe\n"
                    "add d 8 8\nframe\nadd e 8 8\nframe\n");
    outcome result = run_ok("replay t --max-pages 1 --frames-in-flight 3 --log log --json");
    char *log = read_text("log");
    assert_contains(log, "refuse d\n");
    assert_contains(log, "place e ");
    free(log);
    assert_int_equal(json_number(&result, "sprites_refused"), 3);
    assert_int_equal(json_number(&result, "pixels_checked"), 2 * 2 * 64);
}

SCRATCH_TEST(the_summary_gives_pages_against_the_bound)
{
    write_text("t", WHOLE_PAGES);
    outcome result = run_ok("replay - <t");
    assert_contains(result.out, "1.67 on average (lower bound: 1.67), 2 at the peak");
    assert_contains(result.out, "0 of 384 checked");
    result = run_ok("replay t --json");
    assert_contains(result.out, "\"mean_pages\": 1.6667, ");
}

SCRATCH_TEST(a_sprite_too_large_for_the_page_is_refused_and_named)
{
    write_text("t", "page 8 8\nadd giant 32768 32768\nadd tight 8 8\nadd a 6 6\nremove giant\n");
    outcome result = run("replay t --gutter 1 --log log");
    assert_int_equal(result.exit_code, 0);
    assert_contains(result.err, "too large for a page of 8x8: 2");
    assert_file_holds("log",
                      "refuse giant\nrefuse tight\nopen 1\nplace a 1 1 1\nremove giant\nframe\n");
}

SCRATCH_TEST(a_sprite_without_area_is_on_no_page)
{
    write_text("t", "add space 0 12\nframe\nremove space\n");
    run_ok("replay t --page 16 --log log");
    assert_file_holds("log", "place space 0 0 0\nframe\nremove space\nframe\n");
}

SCRATCH_TEST(a_frame_may_have_more_adds_than_the_queue_holds)
{
    FILE *file = open_file("t", "w");
    for (int i = 0; i < 17000; i++)
        fprintf(file, "add %d 1 1\n", i);
    fclose(file);
    outcome result = run_ok("replay t --page 256x256 --json");
    assert_int_equal(json_number(&result, "sprites_added"), 17000);
    result = run_ok("replay t --page 256x256 --json --frames-in-flight 3");
    assert_int_equal(json_number(&result, "sprites_added"), 17000);
}

SCRATCH_TEST(bad_input_exits_2_and_names_the_cause)
{
    write_text("good", WHOLE_PAGES);
    write_text("bad", "page 8 8\n\nadd a 1 x\n");
    write_text("pageless", "add a 1 1\n");
    write_text("huge", "");
    assert_int_equal(truncate("huge", AG_TRACE_MAX_BYTES + 1), 0);
    assert_refused("replay bad", "atlasgate: bad:3: the height is 'x'");
    assert_refused("replay -", "standard input: the trace is empty");
    assert_refused("replay missing", "cannot open missing: No such file");
    assert_refused("replay .", IS_A_FOLDER);
#if !AG_WINDOWS
    assert_refused("replay /dev/zero", "not text");
#endif
    assert_refused("replay huge", "huge: larger than the limit of 1 GiB");
    assert_refused("replay pageless", "no page size");
    assert_refused("replay good --gutter 4", "leaves no room on a page of 8x8");
    assert_refused("replay good --page 32768 --max-pages 17", "--max-pages can be 16 at most");
    assert_refused("replay good --backend metal", "cpu, vulkan, gl, sdl-gpu or d3d11, not 'metal'");
    assert_refused("replay good --report-frames 1", "needs --report");
    assert_refused("replay good --report r --report-frames 1,4", "from 1 to 3");
    assert_refused("replay good --report r --report-frames 1,", "between commas");
}

SCRATCH_TEST(an_output_that_cannot_be_written_is_an_error)
{
    write_text("short", WHOLE_PAGES);
    write_churn_trace("long");
#if !AG_WINDOWS
    assert_refused("replay short --log /dev/full", "cannot write /dev/full: No space left");
    assert_refused("replay long --log /dev/full", "cannot write /dev/full: No space left");
    assert_refused("replay long --report /dev/full", "cannot write /dev/full: No space left");
#endif
    assert_refused("replay short --log nowhere/log", "cannot write nowhere/log: No such file");
    assert_refused("replay short --report .", IS_A_FOLDER);
}

SCRATCH_TEST(a_refused_run_leaves_files_as_they_were)
{
    write_text("t", WHOLE_PAGES);
    write_text("old", "precious");
#if !AG_WINDOWS
    assert_int_equal(symlink("t", "link"), 0);
    assert_refused("replay t --log link", "will not write over the trace");
#endif
    assert_refused("replay t --log ./t", "will not write over the trace");
    assert_refused("replay - --report t <t",
                   AG_WINDOWS ? "cannot write t" : "will not write over the trace");
    assert_refused("replay t --log old --report ./old", "the same file");
    assert_refused("replay t --log old --report new --backend metal", "metal");
    assert_file_holds("t", WHOLE_PAGES);
    assert_file_holds("old", "precious");
    assert_int_not_equal(access("new", F_OK), 0);
}

#if !AG_WINDOWS
SCRATCH_TEST(a_log_on_standard_output_comes_before_the_summary)
{
    write_text("t", "page 8 8\nadd a 8 8\n");
    outcome result = run_ok("replay t --log /dev/stdout --json");
    assert_contains(result.out, "open 1\nplace a 1 0 0\nframe\n{\"frames\": 1,");
}
#endif

SCRATCH_TEST(the_report_keeps_ids_and_file_names_as_text)
{
#if AG_WINDOWS /* which allows no < in a name */
#define FILE_NAME "b& é"
#define AS_HTML "b&#38; é"
#else
#define FILE_NAME "<b>& é"
#define AS_HTML "&#60;b&#62;&#38; é"
#endif
    write_text(FILE_NAME, "page 8 8\nadd </title><script>\"é 8 8\n");
    run_ok("replay '" FILE_NAME "' --report r.html");
    char *html = read_text("r.html");
    assert_contains(html, "<h1>Replay of " AS_HTML "</h1>");
    assert_contains(html, "<title>&#60;/title&#62;&#60;script&#62;&#34;é (8&times;8)</title>");
    assert_null(strstr(html, "<script"));
    assert_null(strstr(html, "<b>"));
    free(html);
}

SCRATCH_TEST(the_report_draws_the_chosen_frames)
{
    write_text("t", WHOLE_PAGES);
    run_ok("replay t --report r.html --report-frames 3,2");
    char *html = read_text("r.html");
    assert_null(strstr(html, "<title>a "));
    assert_contains(html,
                    "<rect class=\"placed\" x=\"0\" y=\"0\" width=\"8\" height=\"8\"><title>b ");
    assert_contains(html, "<title>c ");
    /* One page, then two for two frames. */
    assert_contains(html, "class=\"pages\" d=\"M56 200V105.0H349.3V10.0H642.7V10.0H936.0V200\"");
    free(html);
}
