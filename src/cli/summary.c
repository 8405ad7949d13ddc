#include "cli/summary.h"

#include "cli/console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool update_totals(totals *sums, ag_atlas *atlas, failure *why)
{
    sums->atlas.struct_size = sizeof sums->atlas;
    return succeeded("get statistics", ag_atlas_get_stats(atlas, &sums->atlas), why);
}

void print_json_totals(const totals *sums)
{
    printf("{\"frames\": %" PRIu64 ", \"commits\": %" PRIu64 ", \"sprites_added\": %" PRIu64
           ", \"sprites_moved\": %" PRIu64 ", \"texels_moved\": %" PRIu64
           ", \"pixels_checked\": %" PRIu64 ", \"wrong_pixels\": %" PRIu64,
           sums->frames, sums->atlas.commits, sums->atlas.sprites_added, sums->atlas.sprites_moved,
           sums->atlas.texels_moved, sums->pixels.checked, sums->pixels.wrong);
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

int verdict(const pixel_tally *pixels)
{
    if (pixels->wrong == 0)
        return EXIT_SUCCESS;
    complain("the atlas showed %" PRIu64 " wrong pixels", pixels->wrong);
    return EXIT_CHECK_FAILED;
}
