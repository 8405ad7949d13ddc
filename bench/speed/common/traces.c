#include "common/traces.h"

#include "common/measure.h"

#include <ctype.h>
#include <errno.h>

/* The pressure trace is left out: it is made to keep one page full. */
static const char *const own_paths[] = {
    TRACE_FOLDER "/battle-wesnoth.trace",
    TRACE_FOLDER "/glyphs-en.trace",
    TRACE_FOLDER "/glyphs-zh.trace",
    TRACE_FOLDER "/icons-oxygen.trace",
};

static void name_after(const char *path, bench_trace *read)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; name[i] && (name[i] != '.' || i == 0) && i < sizeof read->name - 1; i++)
        read->name[i] = isalnum((unsigned char)name[i]) ? name[i] : '-';
    read->has_glyphs = strncmp(name, "glyphs", strlen("glyphs")) == 0;
}

static void read_trace(const char *path, bench_trace *read)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        refuse("%s: %s", path, strerror(errno));
    ag_trace_error error;
    const ag_trace *trace = &read->trace;
    if (!ag_trace_read(file, &read->trace, &error))
        refuse("%s:%u: %s", path, error.line, error.cause);
    fclose(file);
    if (!trace->page_width || !trace->sprite_count)
        refuse("%s: the trace needs a page line and an add", path);
    for (uint32_t i = 0; i < trace->sprite_count; i++) {
        uint32_t width = trace->sprites[i].width + 2 * GUTTER;
        uint32_t height = trace->sprites[i].height + 2 * GUTTER;
        if (width > trace->page_width || height > trace->page_height)
            refuse("%s: with its gutter, '%s' is larger than a page", path,
                   ag_trace_name(trace, i));
        read->largest_side = MAX(read->largest_side, MAX(width, height));
    }
    name_after(path, read);
}

bench_trace *read_traces(char *const *paths, size_t path_count, size_t *count)
{
    size_t own = COUNT_OF(own_paths);
    *count = own + path_count;
    bench_trace *traces = must_allocate(*count, sizeof *traces);
    for (size_t i = 0; i < *count; i++) {
        const char *path = i < own ? own_paths[i] : paths[i - own];
        traces[i].is_named = i >= own;
        read_trace(path, &traces[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(traces[earlier].name, traces[i].name) == 0)
                refuse("%s: there is a trace called %s already", path, traces[i].name);
    }
    return traces;
}

void free_traces(bench_trace *traces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ag_trace_free(&traces[i].trace);
    free(traces);
}
