#include "cli/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const output *out, failure *why)
{
    return FAIL(why, "cannot write %s: %s", out->path, strerror(errno));
}

bool open_output(output *out, failure *why)
{
    if (!out->path)
        return true;
    struct stat info;
    bool is_new = lstat(out->path, &info) != 0;
    out->file = fopen(out->path, "a");
    out->created = out->file && is_new;
    if (same_file(out->file, stdout)) {
        /* They must share one position, or the summary would be written over this output. */
        fclose(out->file);
        out->file = fdopen(dup(STDOUT_FILENO), "w");
    }
    return out->file || cannot_write(out, why);
}

static bool is_regular(FILE *file, struct stat *info)
{
    return file && fstat(fileno(file), info) == 0 && S_ISREG(info->st_mode);
}

bool begin_output(output *out, failure *why)
{
    out->created = false;
    struct stat info;
    if (!is_regular(out->file, &info) || same_file(out->file, stdout))
        return true;
    return ftruncate(fileno(out->file), 0) == 0 || cannot_write(out, why);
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
    struct stat a, b;
    return is_regular(first, &a) && is_regular(second, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool make_folder(const char *path, failure *why)
{
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix)
        return FAIL(why, "cannot create the folder %.64s...: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return FAIL(why, "cannot create the folder %s: %s", prefix, strerror(errno));
    }
    return true;
}
