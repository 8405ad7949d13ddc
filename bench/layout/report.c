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
    if (!out->tables)
        out->tables = json_object();
    out->columns = columns;
    out->table = json_object();
    json_object_set_new(out->tables, title, out->table);
}

void report_row(report *out, const char *name, const double *values)
{
    printf("  %-*s", NAME_WIDTH, name);
    json_t *row = json_object();
    for (const column *heading = out->columns; heading->name; heading++, values++) {
        printf("  %*.*f", width_of(heading), heading->decimals, *values);
        json_object_set_new(row, heading->name, rounded_json(*values, heading->decimals));
    }
    json_object_set_new(out->table, name, row);
    putchar('\n');
    fflush(stdout);
}

void report_target(report *out, const char *name, double figure, double most)
{
    bool met = figure <= most;
    printf("  %-6s  %s: %.3g (at most %.3g)\n", met ? "met" : "missed", name, figure, most);
    json_object_set_new(out->table, name,
                        json_pack("{so so sb}", "figure", rounded_json(figure, 4), "most",
                                  rounded_json(most, 4), "met", met));
}

bool report_end(report *out)
{
    json_t *tables = out->tables ? out->tables : json_object();
    if (out->json)
        return write_json(out->json, tables, JSON_INDENT(1));
    json_decref(tables);
    return true;
}
