#include "trace/writer.h"

#include "platform/compiler.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

AG_PRINTF(2, 3)
static void write_line(const ag_trace_writer *writer, const char *format, ...)
{
    if (!writer->write)
        return;
    char line[64];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    writer->write(writer->user, line, (size_t)length);
}

void ag_trace_write_page(const ag_trace_writer *writer, uint32_t width, uint32_t height)
{
    write_line(writer, "page %" PRIu32 " %" PRIu32 "\n", width, height);
}

void ag_trace_write_add(const ag_trace_writer *writer, uint64_t id, uint32_t width, uint32_t height)
{
    write_line(writer, "add %" PRIu64 " %" PRIu32 " %" PRIu32 "\n", id, width, height);
}

void ag_trace_write_remove(const ag_trace_writer *writer, uint64_t id)
{
    write_line(writer, "remove %" PRIu64 "\n", id);
}

void ag_trace_write_frame(const ag_trace_writer *writer)
{
    write_line(writer, "frame\n");
}
