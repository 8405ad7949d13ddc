#include "cli/common/output.h"

#include "cli/common/system.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool cannot_write(const output *out, failure *why)
{
    return FAIL(why, "cannot write %s: %s", out->path, strerror(errno));
}

bool open_output(output *out, failure *why)
{
    if (!out->path)
        return true;
    bool is_new = kind_of_path(out->path) == PATH_MISSING;
    out->file = fopen(out->path, "ab");
    out->created = out->file && is_new;
    if (same_file(out->file, stdout)) {
        /* They must share one position, or the summary would be written over this output. */
        fclose(out->file);
        out->file = fdopen(dup(STDOUT_FILENO), "wb");
    }
    return out->file || cannot_write(out, why);
}

bool begin_output(output *out, failure *why)
{
    out->created = false;
    if (!identify_file(out->file, &(file_identity){0}) || same_file(out->file, stdout))
        return true;
    return empty_file(out->file) || cannot_write(out, why);
}

bool check_output(const output *out, failure *why)
{
    if (!out->file || !ferror(out->file))
        return true;
    /* errno is long gone, but another write fails for the same reason. */
    errno = EIO;
    fputc('\n', out->file);
    fflush(out->file);
    return cannot_write(out, why);
}

bool close_output(output *out, failure *why)
{
    if (!check_output(out, why))
        return false;
    FILE *file = out->file;
    out->file = NULL;
    return !file || fclose(file) == 0 || cannot_write(out, why);
}

void abandon_output(output *out)
{
    if (out->file)
        fclose(out->file);
    if (out->created)
        unlink(out->path);
    *out = (output){0};
}

bool same_file(FILE *first, FILE *second)
{
    file_identity a, b;
    return identify_file(first, &a) && identify_file(second, &b) && a.device == b.device &&
           a.number == b.number;
}

bool make_folder(const char *path, failure *why)
{
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix)
        return FAIL(why, "cannot create the folder %.64s...: %s", path, strerror(ENAMETOOLONG));
    memcpy(prefix, path, length + 1);
    /* Back to the last part that exists, since the first parts of a network path are no folders. */
    size_t end = length;
    while (end && kind_of_path(prefix) == PATH_MISSING) {
        while (--end && !is_separator(path[end])) {
        }
        prefix[end] = '\0';
    }
    while (++end <= length) {
        if (end < length && !is_separator(path[end]))
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (!ensure_folder(prefix))
            return FAIL(why, "cannot create the folder %s: %s", prefix, strerror(errno));
    }
    return true;
}
