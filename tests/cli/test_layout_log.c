#include "program.h"

#include "log_audit.h"

#define QUARTER_PAGE (CHURN_PAGE * CHURN_PAGE / 4)

static outcome replay_and_audit(const char *options, uint64_t budget, unsigned frames_in_flight)
{
    write_churn_trace("t");
    char arguments[128];
    snprintf(arguments, sizeof arguments, "replay t --log log --json --frames-in-flight %u %s",
             frames_in_flight, options);
    outcome result = run_ok(arguments);
    const char *broken = audit_log("t", "log", budget, frames_in_flight);
    if (broken)
        fail_msg("%s: %s", arguments, broken);
    assert_int_equal(json_number(&result, "frames"), CHURN_FRAMES);
    return result;
}

SCRATCH_TEST(compaction_keeps_the_rules_and_saves_pages)
{
    outcome moving = replay_and_audit("", QUARTER_PAGE, 1);
    outcome still = replay_and_audit("--no-compact", 0, 1);
    assert_true(json_number(&moving, "sprites_moved") > 0);
    assert_int_equal(json_number(&still, "sprites_moved"), 0);
    assert_true(json_number(&moving, "mean_pages") < json_number(&still, "mean_pages"));
}

SCRATCH_TEST(a_small_budget_holds_in_every_frame)
{
    outcome result = replay_and_audit("--move-budget 700 --gutter 2", 700, 1);
    assert_true(json_number(&result, "sprites_moved") > 0);
}

SCRATCH_TEST(at_the_cap_adds_are_refused_in_their_own_frame)
{
    outcome result = replay_and_audit("--max-pages 2 --move-budget 1000", 1000, 1);
    assert_true(json_number(&result, "sprites_refused") > 0);
    assert_int_equal(json_number(&result, "peak_pages"), 2);
}

SCRATCH_TEST(frames_in_flight_keep_what_they_show)
{
    outcome one = replay_and_audit("", QUARTER_PAGE, 1);
    assert_non_null(audit_log("t", "log", QUARTER_PAGE, 3));
    outcome three = replay_and_audit("", QUARTER_PAGE, 3);
    assert_true(json_number(&three, "sprites_moved") > 0);
    assert_true(json_number(&three, "mean_pages") > json_number(&one, "mean_pages"));
    replay_and_audit("--max-pages 2", QUARTER_PAGE, 2);
    replay_and_audit("", QUARTER_PAGE, 16);
}

SCRATCH_TEST(the_same_input_gives_the_same_log)
{
    write_churn_trace("t");
    run_ok("replay t --log log");
    char *first = read_text("log");
    run_ok("replay t --log log --frames-in-flight 1");
    assert_file_holds("log", first);
    free(first);
}

SCRATCH_TEST(the_audit_finds_each_broken_rule)
{
    write_text("t", "add 1 8 8\nadd 2 8 8\nframe\nremove 1\nadd 3 8 8\nframe\n");
    static const char *const cases[][2] = {
        {"remove 1\nplace 3 1 0 0\nframe\n", "overlap"},
        {"remove 1\nplace 3 1 121 0\nframe\n", "off the page"},
        {"remove 1\nplace 3 2 0 0\nframe\n", "the page is not open"},
        {"remove 1\nrefuse 3\nclose 1\nframe\n", "overlap"},
        {"remove 1\nframe\n", "an operation has no line"},
        {"remove 2\n", "the trace does not ask for this"},
        {"move 1 1 0 8\nmove 2 1 8 8\nremove 1\nrefuse 3\nframe\n", "over the budget"},
        {"", "another number of frames"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char log[256];
        snprintf(log, sizeof log, "open 1\nplace 1 1 0 0\nplace 2 1 8 0\nframe\n%s", cases[i][0]);
        write_text("log", log);
        const char *broken = audit_log("t", "log", 100, 1);
        assert_string_equal(broken ? broken : "nothing", cases[i][1]);
    }
}
