/* What the program's tests share: a scratch folder, files, and running the program. */
#ifndef AG_TESTS_CLI_PROGRAM_H
#define AG_TESTS_CLI_PROGRAM_H

#include "support/testing.h"
#include "trace/reader.h"

/* A test that starts in an empty folder of its own, which is left behind if it fails. */
#define SCRATCH_TEST(name)                                                                         \
    FIXTURE_TEST(name, __attribute__((unused)) const char *scratch, enter_scratch(), leave_scratch)
char *enter_scratch(void);
void leave_scratch(char *folder);

/* How the C library words these. Windows also has no /dev/full, and links are a privilege there. */
#if AG_WINDOWS
#define NOT_A_FOLDER "No such file"
#define IS_A_FOLDER "Permission denied"
#else
#define NOT_A_FOLDER "Not a directory"
#define IS_A_FOLDER "Is a directory"
#endif

FILE *open_file(const char *path, const char *mode);
void write_text(const char *path, const char *text);
/* Free each with free(). The first closes the file. */
char *take_text(FILE *file);
char *read_text(const char *path);
void assert_file_holds(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

bool read_trace_bytes(const void *bytes, size_t size, ag_trace *trace, ag_trace_error *error);

/* Waves of adds, of which most are soon removed: it opens pages, moves sprites and closes pages. */
#define CHURN_PAGE 128
#define CHURN_IDS 400
#define CHURN_FRAMES 120
void write_churn_trace(const char *path);

typedef struct outcome {
    int exit_code; /* or 128 plus the signal */
    char out[4096], err[4096];
} outcome;

/* Runs the program through the shell, so `arguments` may end with redirections. */
outcome run(const char *arguments);
/* The same, under `ulimit -v`. */
outcome run_with_memory(unsigned kibibytes, const char *arguments);
/* Asserts exit code 0 and silence on standard error. */
outcome run_ok(const char *arguments);
/* Asserts exit code 2, no result, and a complaint that contains `cause`. */
void assert_refused(const char *arguments, const char *cause);
double json_number(const outcome *result, const char *name);

#endif
