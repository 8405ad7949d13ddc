#include "program.h"

#include "atlasgate/base.h"

SCRATCH_TEST(version_is_the_librarys)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, "atlasgate %s\n", ag_version());
    outcome result = run_ok("--version");
    assert_string_equal(result.out, wanted);
}

/* As roff, a hyphen is "\-". */
static char *read_without_backslashes(const char *path)
{
    char *text = read_text(path), *to = text;
    for (const char *from = text; *from; from++)
        if (*from != '\\')
            *to++ = *from;
    *to = '\0';
    return text;
}

SCRATCH_TEST(every_option_in_the_help_is_in_both_manuals)
{
    static const char *const helps[] = {"--help", "demo --help", "replay -h"};
    char *manuals[] = {read_without_backslashes(MAN_PAGE), read_text(MANUAL)};
    for (size_t i = 0; i < COUNT_OF(helps); i++) {
        outcome help = run_ok(helps[i]);
        assert_contains(help.out, "Usage: atlasgate");
        assert_contains(help.out, "\n  --");
        for (char *word = strtok(help.out, " \n"); word; word = strtok(NULL, " \n"))
            for (size_t manual = 0; manual < 2 && strncmp(word, "--", 2) == 0; manual++)
                assert_contains(manuals[manual], word);
    }
    free(manuals[0]);
    free(manuals[1]);
}

SCRATCH_TEST(bad_usage_exits_2_and_names_the_cause)
{
    static const char *const cases[][2] = {
        {"", "Usage: atlasgate"},
        {"pack", "unknown command 'pack'"},
        {"--json", "unknown option '--json'"},
        {"demo --fast", "unknown option '--fast' (see 'atlasgate demo --help')"},
        {"demo -xy", "unknown option '-x'"},
        {"demo icons", "unexpected argument 'icons'"},
        {"demo --seconds", "--seconds needs a value"},
        {"demo --json=yes", "--json takes no value"},
        {"demo --seconds nan", "--seconds takes a number from 0.01 to 86400, not 'nan'"},
        {"demo --seconds 5s", "not '5s'"},
        {"demo --readers 0", "--readers takes a whole number from 1 to 256, not '0'"},
        {"demo --workers -1", "not '-1'"},
        {"demo --out ''", "--out is empty"},
        {"replay", "TRACE is missing"},
        {"replay a -- b", "unexpected argument 'b'"},
        {"replay a --page 64x", "--page takes WIDTHxHEIGHT, each from 1 to 32768"},
        {"replay a --page 64x32769", "not '64x32769'"},
        {"replay a --max-pages 18446744073709551617", "from 1 to 4096"},
        {"replay a --move-budget 1e6", "takes a whole number"},
        {"replay a --frames-in-flight 0", "--frames-in-flight takes a whole number from 1 to 16"},
        {"replay a --frames-in-flight 17", "not '17'"},
        {"replay a --frames-in-flight 2.5", "not '2.5'"},
        {"replay a --gutter 257", "from 0 to 256"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

#if !AG_WINDOWS
SCRATCH_TEST(a_full_standard_output_is_an_error)
{
    assert_refused("--version >/dev/full", "cannot write standard output: No space left");
}
#endif

SCRATCH_TEST(control_characters_do_not_reach_the_terminal)
{
    write_text("t", "remove \033[2J\n");
    assert_refused("replay t", "'?[2J' was never added");
}
