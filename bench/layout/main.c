#include "sections.h"
#include "workload.h"

#include <errno.h>
#include <getopt.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench-layout [--quick] [--json FILE] [--only PART] [--seed N] [TRACE...]\n"
    "Measures the layout beside stb_rect_pack, on the given traces or on those of bench/traces.\n"
    "  --only PART  many, one, scaling, variants or bulk\n"
    "  --seed N     resample the traces' sprites, to make others of the same kind\n"
    "A trace whose name starts with \"pressure\" is taken to keep its page full.\n";

static const struct {
    const char *name;
    void (*run)(suite *all);
} parts[] = {{"many", compare_on_many_pages},
             {"one", compare_on_one_page},
             {"scaling", measure_scaling},
             {"variants", measure_variants},
             {"bulk", measure_bulk}};

static _Noreturn void refuse(const char *subject, const char *cause)
{
    fprintf(stderr, "bench-layout: %s: %s\n", subject, cause);
    exit(2);
}

static void read_trace(const char *path, named_trace *read)
{
    FILE *file = fopen(path, "r");
    if (!file)
        refuse(path, strerror(errno));
    ag_trace_error error;
    if (!ag_trace_read(file, &read->trace, &error))
        refuse(path, error.cause);
    fclose(file);
    if (!read->trace.page_width || !read->trace.sprite_count)
        refuse(path, "the trace needs a page line and an add");
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    /* The name is a JSON key, so it ends before anything that may not be UTF-8. */
    int length =
        (int)strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    snprintf(read->name, sizeof read->name, "%.*s", length, name);
    read->always_full = strncmp(name, "pressure", strlen("pressure")) == 0;
}

static void read_traces(suite *all, char **paths, size_t count)
{
    glob_t own = {0};
    if (!count && glob(TRACE_FOLDER "/*.trace", 0, NULL, &own) != 0)
        refuse(TRACE_FOLDER, "no traces here");
    all->trace_count = count ? count : own.gl_pathc;
    all->traces = must_allocate(all->trace_count, sizeof *all->traces);
    for (size_t i = 0; i < all->trace_count; i++)
        read_trace(count ? paths[i] : own.gl_pathv[i], &all->traces[i]);
    globfree(&own);
}

/* Returns the one part to run, or NULL for all. */
static const char *read_options(suite *all, int argc, char **argv)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},      {"json", required_argument, NULL, 'j'},
        {"only", required_argument, NULL, 'o'}, {"seed", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},       {0}};
    const char *only = NULL;
    char *end = NULL;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;)
        switch (option) {
        case 'q':
            all->quick = true;
            break;
        case 'j':
            all->out.json = fopen(optarg, "w");
            if (!all->out.json)
                refuse(optarg, strerror(errno));
            break;
        case 'o':
            only = optarg;
            break;
        case 's':
            all->seed = strtoull(optarg, &end, 10);
            if (*end || end == optarg)
                refuse(optarg, "a seed is a whole number");
            break;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    return only;
}

int main(int argc, char **argv)
{
    suite all = {0};
    const char *only = read_options(&all, argc, argv);
    read_traces(&all, argv + optind, (size_t)(argc - optind));
    bool known = !only;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!only || strcmp(only, parts[i].name) == 0) {
            parts[i].run(&all);
            known = true;
        }
    if (!known)
        refuse(only, "no such part");
    if (!report_end(&all.out))
        refuse("--json", "out of memory");
    for (size_t i = 0; i < all.trace_count; i++)
        ag_trace_free(&all.traces[i].trace);
    free(all.traces);
    return all.out.json && fclose(all.out.json) != 0;
}
