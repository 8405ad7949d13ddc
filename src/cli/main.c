#include "atlasgate/base.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/output.h"
#include "cli/common/system.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: atlasgate COMMAND [OPTION]...\n"
    "\n"
    "Runs a texture atlas that defragments itself, and checks the pixels it shows.\n"
    "\n"
    "Commands:\n"
    "  demo           play a battle while render threads draw from the atlas\n"
    "  replay TRACE   drive an atlas from a trace of adds, removes and frames\n"
    "\n"
    "Options:\n"
    "  -h, --help     show this help; each command has its own\n"
    "  --version      show the version\n"
    "\n"
    "Exits with 0 on success, 1 if a check failed, 2 for bad usage, input or output.\n";

static int run(int argc, char **argv)
{
    if (argc == 0) {
        fputs(usage, stderr);
        return EXIT_CANNOT_RUN;
    }
    const char *word = argv[0];
    if (strcmp(word, "demo") == 0)
        return demo_command(argc, argv);
    if (strcmp(word, "replay") == 0)
        return replay_command(argc, argv);
    if (strcmp(word, "--version") == 0) {
        printf("atlasgate %s\n", ag_version());
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        fputs(usage, stdout);
    } else {
        complain("unknown %s '%s' (see 'atlasgate --help')", *word == '-' ? "option" : "command",
                 word);
        return EXIT_CANNOT_RUN;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    prepare_process();
    int code = run(argc - 1, argv + 1);
    failure why;
    output standard = {.path = "standard output", .file = stdout};
    if (close_output(&standard, &why))
        return code;
    complain("%s", why.text);
    return code == EXIT_SUCCESS ? EXIT_CANNOT_RUN : code;
}
