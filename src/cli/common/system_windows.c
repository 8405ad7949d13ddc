#include "cli/common/system.h"

#include "platform/system.h"

#if AG_WINDOWS
#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

static UINT consoles_code_page;

static void restore_console(void)
{
    SetConsoleOutputCP(consoles_code_page);
}

void prepare_process(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    consoles_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(console, &mode)) /* for the progress bar */
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool identify_file(FILE *file, file_identity *identity)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives a handle as a number. */
    HANDLE handle = file ? (HANDLE)_get_osfhandle(_fileno(file)) : INVALID_HANDLE_VALUE;
    BY_HANDLE_FILE_INFORMATION info;
    if (!file || GetFileType(handle) != FILE_TYPE_DISK ||
        !GetFileInformationByHandle(handle, &info))
        return false;
    *identity = (file_identity){info.dwVolumeSerialNumber,
                                (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow};
    return true;
}

path_kind kind_of_path(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        errno = GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
        return PATH_MISSING;
    }
    attributes &= FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
    return attributes == FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_OTHER;
}

bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

/* Making a drive, such as "C:", fails with another error than EEXIST. */
bool ensure_folder(const char *path)
{
    return kind_of_path(path) != PATH_MISSING || _mkdir(path) == 0;
}

bool empty_file(FILE *file)
{
    return _chsize(_fileno(file), 0) == 0;
}

/* tmpfile() would want to write to the root of the drive. */
FILE *open_temporary(void)
{
    WCHAR folder[MAX_PATH + 1], path[MAX_PATH];
    errno = EACCES;
    if (!GetTempPathW(MAX_PATH + 1, folder) || !GetTempFileNameW(folder, L"ag", 0, path))
        return NULL;
    return _wfopen(path, L"w+bD"); /* D deletes it when it is closed */
}

bool find_memory_limit(uint64_t *bytes, char *letter)
{
    (void)bytes, (void)letter;
    return false;
}
#endif
