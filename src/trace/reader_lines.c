#include "trace/reader_lines.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

void ag_trace_blame(ag_trace_error *error, uint32_t line, const char *format, ...)
{
    error->line = line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
}

static bool within_limit(uint64_t file_bytes, ag_trace_error *error)
{
    if (file_bytes > AG_TRACE_MAX_BYTES)
        ag_trace_blame(error, 0, "larger than the limit of %u GiB", AG_TRACE_MAX_BYTES >> 30);
    return file_bytes <= AG_TRACE_MAX_BYTES;
}

static bool fill_raw(ag_lines *lines, ag_trace_error *error)
{
    size_t room = sizeof lines->raw - lines->raw_size;
    size_t got = fread(lines->raw + lines->raw_size, 1, room, lines->file);
    if (ferror(lines->file)) {
        ag_trace_blame(error, 0, "cannot be read: %s", strerror(errno));
        return false;
    }
    lines->raw_size += got;
    lines->file_bytes += got;
    return within_limit(lines->file_bytes, error);
}

/* Goes by the byte order mark, or by where the zero bytes of an ASCII first character lie. */
static const char *wide_encoding(const unsigned char *start, size_t size)
{
    if (size >= 4 && memcmp(start, "\xff\xfe\0\0", 4) == 0)
        return "UTF-32LE";
    if (size >= 4 && memcmp(start, "\0\0\xfe\xff", 4) == 0)
        return "UTF-32BE";
    if (size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || (start[0] && !start[1])))
        return "UTF-16LE";
    if (size >= 2 && (memcmp(start, "\xfe\xff", 2) == 0 || (!start[0] && start[1])))
        return "UTF-16BE";
    return NULL;
}

bool ag_lines_open(ag_lines *lines, FILE *file, ag_trace_error *error)
{
    lines->file = file;
    struct stat info;
    int descriptor = fileno(file);
    if (descriptor >= 0 && fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) &&
        !within_limit((uint64_t)info.st_size, error))
        return false;
    if (!fill_raw(lines, error))
        return false;
    lines->encoding = wide_encoding((const unsigned char *)lines->raw, lines->raw_size);
    return true;
}

static uint32_t unit_at(const ag_lines *lines, size_t at, size_t unit_bytes)
{
    bool big_endian = strchr(lines->encoding, 'B');
    uint32_t unit = 0;
    for (size_t byte = 0; byte < unit_bytes; byte++)
        unit =
            unit << 8 | (unsigned char)lines->raw[at + (big_endian ? byte : unit_bytes - 1 - byte)];
    return unit;
}

/* Returns the bytes of the character at `at`, or 0 if it is bad or partial. */
static size_t decode(const ag_lines *lines, size_t at, uint32_t *code)
{
    size_t unit_bytes = strstr(lines->encoding, "16") ? 2 : 4;
    if (at + unit_bytes > lines->raw_size)
        return 0;
    *code = unit_at(lines, at, unit_bytes);
    if (*code < 0xd800 || (*code > 0xdfff && *code <= 0x10ffff))
        return unit_bytes;
    if (unit_bytes == 4 || *code >= 0xdc00 || at + 4 > lines->raw_size)
        return 0;
    uint32_t low = unit_at(lines, at + 2, 2) - 0xdc00;
    *code = 0x10000 + ((*code - 0xd800) << 10) + low;
    return low < 0x400 ? 4 : 0;
}

static void append_utf8(ag_lines *lines, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    lines->text[lines->text_size++] = (char)(first_bits[more] | code >> 6 * more);
    while (more--)
        lines->text[lines->text_size++] = (char)(0x80 | (code >> 6 * more & 0x3f));
}

static ag_lines_result fill_text(ag_lines *lines, ag_trace_error *error)
{
    if (!fill_raw(lines, error))
        return AG_LINES_FAILED;
    if (lines->raw_size == 0)
        return AG_LINES_END;
    lines->text_used = 0;
    if (!lines->encoding) {
        memcpy(lines->text, lines->raw, lines->raw_size);
        lines->text_size = lines->raw_size;
        lines->raw_size = 0;
        return AG_LINES_GOT;
    }
    /* A bad or partial character is an error only once it comes first, by when its line number is
     * known. */
    size_t used = 0;
    uint32_t code;
    lines->text_size = 0;
    for (size_t size; (size = decode(lines, used, &code)); used += size)
        append_utf8(lines, code);
    lines->raw_size -= used;
    memmove(lines->raw, lines->raw + used, lines->raw_size);
    if (lines->text_size > 0)
        return AG_LINES_GOT;
    ag_trace_blame(error, lines->number, "this is not valid %s text", lines->encoding);
    return AG_LINES_FAILED;
}

ag_lines_result ag_lines_next(ag_lines *lines, ag_trace_error *error)
{
    lines->number++;
    size_t length = 0;
    for (;;) {
        if (lines->text_used == lines->text_size) {
            ag_lines_result filled = fill_text(lines, error);
            if (filled == AG_LINES_END && length > 0)
                break;
            if (filled != AG_LINES_GOT)
                return filled;
        }
        char byte = lines->text[lines->text_used++];
        bool ends_crlf = lines->after_cr && byte == '\n';
        lines->after_cr = byte == '\r';
        if (ends_crlf)
            continue;
        if (byte == '\n' || byte == '\r')
            break;
        if (byte == '\0') {
            ag_trace_blame(error, lines->number,
                           "a NUL byte: this is not text (if it is compressed, unpack it first)");
            return AG_LINES_FAILED;
        }
        if (length == AG_TRACE_MAX_LINE) {
            ag_trace_blame(error, lines->number, "the line is longer than the limit of %u bytes",
                           AG_TRACE_MAX_LINE);
            return AG_LINES_FAILED;
        }
        lines->line[length++] = byte;
    }
    lines->line[length] = '\0';
    return AG_LINES_GOT;
}

/* The bytes of the white space that `text` starts with, or 0. */
static size_t space_bytes(const char *text)
{
    static const char *const wide[] = {u8"\u00a0", u8"\u2009", u8"\u202f", u8"\u3000",
                                       u8"\u200b", u8"\ufeff"}; /* the last is a byte order mark */
    if ((unsigned char)*text < 0x80)
        return *text == ' ' || *text == '\t' || *text == '\f' || *text == '\v';
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return 0;
}

size_t ag_split_words(char *line, char **words, size_t capacity)
{
    size_t count = 0;
    bool in_word = false;
    while (*line) {
        size_t space = space_bytes(line);
        if (space) {
            *line = '\0';
        } else if (!in_word) {
            if (count == capacity)
                break;
            words[count++] = line;
        }
        in_word = !space;
        line += space ? space : 1;
    }
    return count;
}
