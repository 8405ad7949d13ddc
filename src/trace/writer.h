/* Writes a trace one line at a time, with numbers for ids. */
#ifndef AG_TRACE_WRITER_H
#define AG_TRACE_WRITER_H

#include <stddef.h>
#include <stdint.h>

/* With `write` NULL, nothing is written. */
typedef struct ag_trace_writer {
    void *user;
    void (*write)(void *user, const char *line, size_t length);
} ag_trace_writer;

void ag_trace_write_page(const ag_trace_writer *writer, uint32_t width, uint32_t height);
void ag_trace_write_add(const ag_trace_writer *writer, uint64_t id, uint32_t width,
                        uint32_t height);
void ag_trace_write_remove(const ag_trace_writer *writer, uint64_t id);
void ag_trace_write_frame(const ag_trace_writer *writer);

#endif
