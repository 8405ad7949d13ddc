/* What the program's tests share: a scratch folder, files, and running the program. */
#ifndef AG_TESTS_CLI_HARNESS_H
#define AG_TESTS_CLI_HARNESS_H

#include "trace/reader.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A test that starts in an empty folder of its own. */
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
/* Free it with free(). */
char *read_text(const char *path);
void assert_file_holds(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

bool read_trace_bytes(const void *bytes, size_t size, ag_trace *trace, ag_trace_error *error);

/* Waves of adds, of which most are soon removed: it opens pages, moves sprites and closes pages. */
#define CHURN_PAGE 128
#define CHURN_IDS 400
#define CHURN_FRAMES 60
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

int test_trace_reader(void);
int test_png(void);
int test_pixel_check(void);
int test_usage(void);
int test_replay(void);
int test_layout_log(void);
int test_demo(void);
int test_frames_in_flight(void);
int test_memory(void);

#endif
