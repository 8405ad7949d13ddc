/* A back end for the program that goes wrong in a chosen way. */
#ifndef AG_TESTS_CLI_FAULTY_BACKEND_H
#define AG_TESTS_CLI_FAULTY_BACKEND_H

#include "cli/backend/backend.h"

typedef enum fault {
    FAULT_NONE,
    FAULT_FAIL_BATCHES, /* the only one that it admits */
    FAULT_SKIP_COPIES,
    FAULT_SKIP_UPLOADS,
    FAULT_WIPE_SOURCES, /* copies correctly, but the frame before is still drawing the source */
} fault;

cli_backend *open_faulty_backend(fault flaw);

#endif
