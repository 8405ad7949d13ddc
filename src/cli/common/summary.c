#include "cli/common/summary.h"

#include "cli/common/console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool update_totals(totals *sums, ag_atlas *atlas, failure *why)
{
    sums->atlas.struct_size = sizeof sums->atlas;
    return succeeded("get statistics", ag_atlas_get_stats(atlas, &sums->atlas), why);
}

bool print_json_summary(const totals *sums, json_t *more, failure *why)
{
    const ag_atlas_stats *atlas = &sums->atlas;
    /* clang-format off */
    json_t *summary = json_pack("{sI sI sI sI sI sI sI}",
                                "frames", (json_int_t)sums->frames,
                                "commits", (json_int_t)atlas->commits,
                                "sprites_added", (json_int_t)atlas->sprites_added,
                                "sprites_moved", (json_int_t)atlas->sprites_moved,
                                "texels_moved", (json_int_t)atlas->texels_moved,
                                "pixels_checked", (json_int_t)sums->pixels.checked,
                                "wrong_pixels", (json_int_t)sums->pixels.wrong);
    /* clang-format on */
    if (json_object_update(summary, more) != 0) {
        json_decref(summary);
        summary = NULL;
    }
    json_decref(more);
    return write_json(stdout, summary, 0) || FAIL(why, "out of memory");
}

void print_row(const char *label, const char *format, ...)
{
    printf("%-16s", label);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void print_pixel_row(const pixel_tally *pixels)
{
    print_row("wrong pixels", "%" PRIu64 " of %" PRIu64 " checked", pixels->wrong, pixels->checked);
}

int exit_code_of_check(const pixel_tally *pixels)
{
    if (pixels->wrong == 0)
        return EXIT_SUCCESS;
    complain("the atlas showed %" PRIu64 " wrong pixels", pixels->wrong);
    return EXIT_CHECK_FAILED;
}
