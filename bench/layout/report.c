#include "report.h"

#include <string.h>

enum { NAME_WIDTH = 22 };

static int width_of(const column *heading)
{
    size_t length = strlen(heading->name);
    return length < 7 ? 7 : (int)length;
}

void report_table(report *out, const char *title, const column *columns)
{
    printf("%s%s\n  %*s", out->tables ? "\n" : "", title, NAME_WIDTH, "");
    for (const column *heading = columns; heading->name; heading++)
        printf("  %*s", width_of(heading), heading->name);
    putchar('\n');
    if (out->json)
        fprintf(out->json, "%s\"%s\": {", out->tables ? "},\n " : "{", title);
    *out = (report){out->json, columns, out->tables + 1, 0};
}

static void start_json_row(report *out, const char *name)
{
    if (out->json)
        fprintf(out->json, "%s\n  \"%s\": {", out->rows ? "," : "", name);
    out->rows++;
}

void report_row(report *out, const char *name, const double *values)
{
    printf("  %-*s", NAME_WIDTH, name);
    start_json_row(out, name);
    for (const column *heading = out->columns; heading->name; heading++, values++) {
        printf("  %*.*f", width_of(heading), heading->decimals, *values);
        if (out->json)
            fprintf(out->json, "\"%s\": %.*f%s", heading->name, heading->decimals, *values,
                    heading[1].name ? ", " : "}");
    }
    putchar('\n');
    fflush(stdout);
}

void report_target(report *out, const char *name, double figure, double most)
{
    bool met = figure <= most;
    printf("  %-6s  %s: %.3g (at most %.3g)\n", met ? "met" : "missed", name, figure, most);
    start_json_row(out, name);
    if (out->json)
        fprintf(out->json, "\"figure\": %.4g, \"most\": %.4g, \"met\": %s}", figure, most,
                met ? "true" : "false");
}

void report_end(report *out)
{
    if (out->json)
        fputs(out->tables ? "}}\n" : "{}\n", out->json);
}
