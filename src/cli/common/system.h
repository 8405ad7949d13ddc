/* What the program needs of the system, where POSIX and Windows differ. Paths are UTF-8 on both:
 * on Windows the program's manifest sees to that. */
#ifndef AG_CLI_COMMON_SYSTEM_H
#define AG_CLI_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Afterwards the standard streams carry bytes as they are. */
void prepare_process(void);

typedef struct file_identity {
    uint64_t device, number;
} file_identity;

/* False unless it is a regular file. `file` may be NULL. */
bool identify_file(FILE *file, file_identity *identity);

typedef enum path_kind { PATH_MISSING, PATH_FOLDER, PATH_OTHER } path_kind;

/* Does not follow a link at the path's end. PATH_MISSING sets errno. */
path_kind kind_of_path(const char *path);
bool is_separator(char character);
/* True if the folder has been made, or if something of its name is there. Otherwise sets errno. */
bool ensure_folder(const char *path);
/* Sets errno if it fails. */
bool empty_file(FILE *file);
/* A file without a name, to write and read back. NULL sets errno. */
FILE *open_temporary(void);

/* How many bytes of memory the process may have, and the letter for that limit in `ulimit`. */
bool find_memory_limit(uint64_t *bytes, char *letter);

#endif
