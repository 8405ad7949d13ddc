#include "cli/common/system.h"

#include "platform/system.h"

#if !AG_WINDOWS
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

void prepare_process(void)
{
    /* Passing `ulimit -f` is then a failed write, which names its file, and not a crash. */
    signal(SIGXFSZ, SIG_IGN);
}

bool identify_file(FILE *file, file_identity *identity)
{
    struct stat info;
    if (!file || fstat(fileno(file), &info) != 0)
        return false;
    *identity = (file_identity){info.st_dev, info.st_ino};
    return S_ISREG(info.st_mode);
}

path_kind kind_of_path(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return PATH_MISSING;
    return S_ISDIR(info.st_mode) ? PATH_FOLDER : PATH_OTHER;
}

bool is_separator(char character)
{
    return character == '/';
}

bool ensure_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool empty_file(FILE *file)
{
    return ftruncate(fileno(file), 0) == 0;
}

FILE *open_temporary(void)
{
    return tmpfile();
}

bool find_memory_limit(uint64_t *bytes, char *letter)
{
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return false;
    bool is_data = data.rlim_cur < all.rlim_cur;
    *bytes = is_data ? data.rlim_cur : all.rlim_cur;
    *letter = is_data ? 'd' : 'v';
    return *bytes != RLIM_INFINITY;
}
#endif
