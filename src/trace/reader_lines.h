/* Turns a file into lines, whatever its encoding and line ends. */
#ifndef AG_TRACE_READER_LINES_H
#define AG_TRACE_READER_LINES_H

#include "platform/compiler.h"
#include "trace/reader.h"

#define AG_LINES_CHUNK 4096u

typedef struct ag_lines {
    FILE *file;
    const char *encoding; /* NULL if bytes are taken as they are */
    size_t file_bytes;    /* read so far */
    char raw[AG_LINES_CHUNK];
    size_t raw_size;
    char text[2 * AG_LINES_CHUNK]; /* two bytes of UTF-16 make at most three of UTF-8 */
    size_t text_size, text_used;
    bool after_cr;
    uint32_t number; /* of `line` */
    char line[AG_TRACE_MAX_LINE + 1];
} ag_lines;

typedef enum ag_lines_result { AG_LINES_GOT, AG_LINES_END, AG_LINES_FAILED } ag_lines_result;

/* `lines` starts zeroed. */
bool ag_lines_open(ag_lines *lines, FILE *file, ag_trace_error *error);
ag_lines_result ag_lines_next(ag_lines *lines, ag_trace_error *error);

/* Splits `line` in place at white space, and returns how many words it wrote. */
size_t ag_split_words(char *line, char **words, size_t capacity);

AG_PRINTF(3, 4)
void ag_trace_blame(ag_trace_error *error, uint32_t line, const char *format, ...);

#endif
