#include "program.h"
#include "cli/common/system.h"
#include "platform/clock.h"

#include <ftw.h>
#include <unistd.h>
#if HAS_PROCESSES
#include <sys/wait.h>
#endif

char *enter_scratch(void)
{
    REQUIRE_THAT(getenv("ATLASGATE"), "set ATLASGATE to the full path of the program");
    const char *parent = getenv(AG_WINDOWS ? "TEMP" : "TMPDIR");
    char *folder;
    REQUIRE(asprintf(&folder, "%s/atlasgate-test-%d-%llx", parent ? parent : "/tmp", (int)getpid(),
                     (unsigned long long)ag_now()) >= 0);
    REQUIRE(kind_of_path(folder) == PATH_MISSING && ensure_folder(folder) && chdir(folder) == 0);
    return folder;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return kind_of_path(path) == PATH_FOLDER ? rmdir(path) : unlink(path);
}

void leave_scratch(char *folder)
{
    REQUIRE(chdir("/") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    free(folder);
}

FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    REQUIRE_THAT(file, "cannot open %s", path);
    return file;
}

void write_text(const char *path, const char *text)
{
    FILE *file = open_file(path, "wb");
    REQUIRE(fputs(text, file) >= 0 && fclose(file) == 0);
}

char *take_text(FILE *file)
{
    REQUIRE(fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    char *text = must_allocate(size + 1, 1);
    rewind(file);
    REQUIRE_EQUAL(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

char *read_text(const char *path)
{
    return take_text(open_file(path, "rb"));
}

void assert_file_holds(const char *path, const char *text)
{
    char *found = read_text(path);
    assert_string_equal(found, text);
    free(found);
}

void assert_contains(const char *text, const char *part)
{
    REQUIRE_THAT(strstr(text, part), "no \"%s\" in \"%.500s\"", part, text);
}

bool read_trace_bytes(const void *bytes, size_t size, ag_trace *trace, ag_trace_error *error)
{
    FILE *file = open_temporary();
    REQUIRE(file && fwrite(bytes, 1, size, file) == size);
    rewind(file);
    bool ok = ag_trace_read(file, trace, error);
    fclose(file);
    return ok;
}

void write_churn_trace(const char *path)
{
    FILE *file = open_file(path, "wb");
    fprintf(file, "page %d %d\n", CHURN_PAGE, CHURN_PAGE);
    bool live[CHURN_IDS] = {false};
    rng random = {7};
    for (int frame = 0; frame < CHURN_FRAMES; frame++) {
        bool rising = frame % 20 < 6;
        bool resting = frame >= 30 && frame < 100; /* only sprites that last are moved */
        for (int i = 0; i < 80 && !resting; i++) {
            uint32_t id = rng_below(&random, CHURN_IDS);
            if (live[id]) {
                fprintf(file, "remove %u\n", id);
                live[id] = false;
            } else if (rising) {
                uint32_t width = 4 + rng_below(&random, 32);
                fprintf(file, "add %u %u %u\n", id, width, 4 + rng_below(&random, 32));
                live[id] = true;
            }
        }
        fputs("frame\n", file);
    }
    assert_int_equal(fclose(file), 0);
}

static void take_output(const char *path, char *text, size_t size)
{
    char *whole = read_text(path);
    snprintf(text, size, "%s", whole);
    free(whole);
}

static outcome run_after(const char *preamble, const char *arguments)
{
    char command[1024];
#if AG_WINDOWS
    snprintf(command, sizeof command, "%s\"\"%%ATLASGATE%%\" %s >.out 2>.err %s\"", preamble,
             strstr(arguments, " <") ? "" : "<NUL", arguments);
    for (char *quote; (quote = strchr(command, '\''));)
        *quote = '"';
    outcome result = {system(command), "", ""};
#else
    snprintf(command, sizeof command, "%s exec \"$ATLASGATE\" </dev/null >.out 2>.err %s", preamble,
             arguments);
    int status = system(command);
    outcome result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), "", ""};
#endif
    take_output(".out", result.out, sizeof result.out);
    take_output(".err", result.err, sizeof result.err);
    return result;
}

outcome run(const char *arguments)
{
    return run_after("", arguments);
}

outcome run_with_memory(unsigned kibibytes, const char *arguments)
{
    char limit[32];
    snprintf(limit, sizeof limit, "ulimit -v %u &&", kibibytes);
    return run_after(limit, arguments);
}

outcome run_ok(const char *arguments)
{
    outcome result = run(arguments);
    assert_string_equal(result.err, "");
    assert_int_equal(result.exit_code, 0);
    return result;
}

void assert_refused(const char *arguments, const char *cause)
{
    outcome result = run(arguments);
    assert_contains(result.err, cause);
    assert_string_equal(result.out, "");
    assert_int_equal(result.exit_code, 2);
}

double json_number(const outcome *result, const char *name)
{
    assert_int_equal(result->out[0], '{');
    assert_string_equal(result->out + strcspn(result->out, "}\n"), "}\n");
    char key[64];
    snprintf(key, sizeof key, "\"%s\": ", name);
    assert_contains(result->out, key);
    return strtod(strstr(result->out, key) + strlen(key), NULL);
}
