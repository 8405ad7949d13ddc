#include "program.h"

#include "cli/common/system.h"

#include <uchar.h>

#define PLAIN "page 64 32\nadd héros 8 9\nadd 火🔥 1 0\nframe\nremove héros\nadd héros 2 3\nframe\n"

/* What the reader understood, written as a plain trace. */
static char *understood(const void *bytes, size_t size)
{
    ag_trace trace;
    ag_trace_error error;
    if (!read_trace_bytes(bytes, size, &trace, &error))
        fail_msg("line %u: %s", error.line, error.cause);
    FILE *out = open_temporary();
    fprintf(out, "page %u %u\n", trace.page_width, trace.page_height);
    for (const ag_trace_op *op = trace.ops; op < trace.ops + trace.op_count; op++) {
        if (op->verb == AG_TRACE_FRAME)
            fputs("frame\n", out);
        else if (op->verb == AG_TRACE_REMOVE)
            fprintf(out, "remove %s\n", ag_trace_name(&trace, op->sprite));
        else
            fprintf(out, "add %s %u %u\n", ag_trace_name(&trace, op->sprite),
                    trace.sprites[op->sprite].width, trace.sprites[op->sprite].height);
    }
    ag_trace_free(&trace);
    return take_text(out);
}

static void assert_reads_as(const void *bytes, size_t size, const char *plain)
{
    char *text = understood(bytes, size);
    assert_string_equal(text, plain);
    free(text);
}

static void assert_mistake(const void *bytes, size_t size, uint32_t line, const char *cause)
{
    ag_trace trace;
    ag_trace_error error;
    assert_false(read_trace_bytes(bytes, size, &trace, &error));
    assert_contains(error.cause, cause);
    assert_int_equal(error.line, line);
}

TEST(spelling_and_spacing_do_not_matter)
{
    static const char *const variants[] = {
        PLAIN,
        "\xef\xbb\xbf" PLAIN,
        PLAIN "\n\n# the end",
        "page 64 32\r\nadd héros 8 9\r\nadd 火🔥 1 0\r\nframe\r\nremove héros\r\nadd héros 2 3\r\n",
        "page 64 32\radd héros 8 9\radd 火🔥 1 0\rframe\rremove héros\radd héros 2 3\rframe\r",
        "PAGE 64 32\nAdd héros 8 9\nADD 火🔥 1 0\nFrame\nREMOVE héros\nadd héros 2 3",
        "\n  page\t64   32 \n\t\nadd\u00a0héros 008 +9\t\t\nadd 火🔥\u30001 0 # a space\n #x\n"
        "frame #1\nremove héros\nadd héros 2 3\nframe",
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_reads_as(variants[i], strlen(variants[i]), PLAIN);
}

/* The compiler has made the units. This only puts their bytes in order. */
static void assert_units_read_as(const void *units, size_t count, size_t unit_bytes,
                                 const char *plain)
{
    unsigned char *bytes = must_allocate(count, unit_bytes);
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        for (size_t at = 0; at < count * unit_bytes; at++) {
            uint32_t unit = unit_bytes == 2 ? ((const char16_t *)units)[at / 2]
                                            : ((const char32_t *)units)[at / 4];
            bytes[at] = (unsigned char)(unit >> 8 * ((big_endian ? ~at : at) % unit_bytes));
        }
        assert_reads_as(bytes, count * unit_bytes, plain);
    }
    free(bytes);
}

#define ASSERT_READS_AS_PLAIN(literal)                                                             \
    assert_units_read_as(literal, COUNT_OF(literal) - 1, sizeof *(literal), PLAIN)

TEST(utf16_and_utf32_read_as_utf8_does)
{
    ASSERT_READS_AS_PLAIN(u"\ufeff" PLAIN);
    ASSERT_READS_AS_PLAIN(u"" PLAIN);
    ASSERT_READS_AS_PLAIN(U"\ufeff" PLAIN);
}

TEST(characters_split_between_reads_survive)
{
    /* An odd number of units, so that reads end everywhere in a line. */
    static const char16_t line[] = u"add 🔥🔥🔥 1 1\nremove 🔥🔥🔥\n";
    enum { UNITS = COUNT_OF(line) - 1, LINES = 3000 };
    _Static_assert(UNITS % 2, "odd");
    char16_t *units = must_allocate(LINES, sizeof line);
    FILE *out = open_temporary();
    fputs("page 0 0\n", out);
    for (size_t at = 0; at < LINES; at++) {
        memcpy(units + at * UNITS, line, sizeof line);
        fputs("add 🔥🔥🔥 1 1\nremove 🔥🔥🔥\n", out);
    }
    fputs("frame\n", out);
    char *text = take_text(out);
    assert_units_read_as(units, (size_t)LINES * UNITS, sizeof *units, text);
    free(text);
    free(units);
}

TEST(ids_are_any_bytes_and_keep_their_case)
{
    const char text[] = "page 8 8\nadd a 1 1\nadd A 1 1\nadd #1 1 1\nadd frame 1 1\nadd h\xe9 1 1\n"
                        "remove #1\nframe\n";
    assert_reads_as(text, sizeof text - 1, text);
}

TEST(a_page_line_alone_is_one_frame)
{
    assert_reads_as("page 8 8", 8, "page 8 8\nframe\n");
}

TEST(a_mistake_names_its_line_and_cause)
{
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } cases[] = {
        {"# nothing\n\n", 0, "empty"},
        {"page 8 8\r\n\r\ninsert a 1 1", 3, "unknown operation 'insert'"},
        {"add a 1", 1, "too few words; expected 'add ID WIDTH HEIGHT'"},
        {"add my hero 1 1", 1, "'1' is a word too many"},
        {"frame 2", 1, "expected 'frame'"},
        {"add a -1 1", 1, "the width is '-1', but must be a whole number"},
        {"add a 1 1.5", 1, "the height is '1.5'"},
        {"add a + 1", 1, "the width is '+'"},
        {"add a 32769 1", 1, "over the limit of 32768"},
        {"add a 1 18446744073709551617", 1, "over the limit of 32768"},
        {"page 0 8", 1, "the page's width must be at least 1"},
        {"page 8 8\npage 8 8", 2, "'page' comes once"},
        {"frame\npage 8 8", 2, "before everything else"},
        {"add a 1 1\nframe\nadd a 1 1", 3, "'a' was added on line 1"},
        {"remove a", 1, "'a' was never added"},
        {"add a 1 1\nremove a\nremove a", 3, "'a' was removed already, on line 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_mistake(cases[i].text, strlen(cases[i].text), cases[i].line, cases[i].cause);
}

TEST(what_is_not_text_is_refused)
{
    assert_mistake("frame\nfr\0me", 11, 2, "not text");
    assert_mistake("\xff\xfe#\0\n\0\x00\xd8#\0", 10, 2, "not valid UTF-16LE");
    assert_mistake("\xfe\xff\0#\0", 5, 1, "not valid UTF-16BE");
    assert_mistake("\xff\xfe\x00\xdc\x00\xdc", 6, 1, "not valid UTF-16LE");
    assert_mistake("\0\0\xfe\xff\0\x11\0\0", 8, 1, "not valid UTF-32BE");
    assert_mistake("\0\0\xfe\xff\0\0\xd8\0\0\0\xdc\0", 12, 1, "not valid UTF-32BE");
}

TEST(a_line_may_reach_the_limit_but_not_pass_it)
{
    char text[AG_TRACE_MAX_LINE + 1] = "frame ";
    memset(text + 6, '#', sizeof text - 6);
    assert_reads_as(text, AG_TRACE_MAX_LINE, "page 0 0\nframe\n");
    assert_mistake(text, sizeof text, 1, "longer than the limit of 65536");
}
