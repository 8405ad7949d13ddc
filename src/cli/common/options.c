#include "cli/common/options.h"

#include "cli/common/console.h"
#include "cli/common/failure.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OPTIONS 16
#define FIRST_CODE 256 /* getopt's code for option 0: beyond every character */
#define HELP_COLUMN 26

bool scan_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return true;
}

static bool in_range(const option_spec *option, double value)
{
    return value >= option->least && value <= option->most;
}

static bool scan_in_range(const option_spec *option, const char **text, uint64_t *number)
{
    return scan_number(text, number) && in_range(option, (double)*number);
}

static bool read_size(const option_spec *option, const char *text)
{
    uint64_t width, height;
    if (!scan_in_range(option, &text, &width))
        return false;
    height = width;
    if (*text == 'x' || *text == 'X') {
        text++;
        if (!scan_in_range(option, &text, &height))
            return false;
    }
    *option->size = (extent){(uint32_t)width, (uint32_t)height};
    return !*text;
}

static bool read_value(const option_spec *option, const char *value, failure *why)
{
    if (option->flag)
        return *option->flag = true;
    if (option->text) {
        *option->text = value;
        return *value || FAIL(why, "--%s is empty", option->name);
    }
    bool ok;
    const char *wanted;
    if (option->size) {
        wanted = "WIDTHxHEIGHT, each";
        ok = read_size(option, value);
    } else if (option->number) {
        const char *rest = value;
        wanted = "a whole number";
        ok = scan_in_range(option, &rest, option->number) && !*rest;
    } else {
        char *rest;
        wanted = "a number";
        *option->decimal = strtod(value, &rest);
        ok = rest != value && !*rest && in_range(option, *option->decimal);
    }
    return ok || FAIL(why, "--%s takes %s from %.16g to %.16g, not '%s'", option->name, wanted,
                      option->least, option->most, value);
}

static void print_help(const command_spec *command)
{
    printf("Usage: atlasgate %s%s%s [OPTION]...\n\n%s\n\nOptions:\n", command->name,
           command->operand ? " " : "", command->operand ? command->operand_name : "",
           command->about);
    for (size_t i = 0; i < command->option_count; i++) {
        const option_spec *option = &command->options[i];
        int used = printf("  --%s %s", option->name, option->flag ? "" : option->value_name);
        printf("%*s%s\n", HELP_COLUMN - used, "", option->help);
    }
    printf("%-*sshow this help\n", HELP_COLUMN, "  -h, --help");
}

static bool take_operand(const command_spec *command, const char *word, failure *why)
{
    if (!command->operand || *command->operand)
        return FAIL(why, "unexpected argument '%s'", word);
    *command->operand = word;
    return true;
}

static bool take_word(const command_spec *command, int code, char **argv, failure *why)
{
    if (code >= FIRST_CODE)
        return read_value(&command->options[code - FIRST_CODE], optarg, why);
    if (code == 1)
        return take_operand(command, optarg, why);
    if (optopt >= FIRST_CODE)
        return FAIL(why, "--%s %s", command->options[optopt - FIRST_CODE].name,
                    command->options[optopt - FIRST_CODE].flag ? "takes no value"
                                                               : "needs a value");
    if (optopt && optopt != 'h')
        return FAIL(why, "unknown option '-%c'", optopt);
    return FAIL(why, "unknown option '%s'", argv[optind - 1]);
}

bool parse_options(const command_spec *command, int argc, char **argv, int *exit_code)
{
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < command->option_count && i < MOST_OPTIONS; i++) {
        const option_spec *option = &command->options[i];
        table[i + 1] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                       NULL, FIRST_CODE + (int)i};
    }
    failure why;
    bool ok = true;
    /* "-" hands over operands in place, as code 1; ":" leaves the complaining to us. */
    for (int code; ok && (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command);
            *exit_code = EXIT_SUCCESS;
            return false;
        }
        ok = take_word(command, code, argv, &why);
    }
    for (int i = optind; ok && i < argc; i++)
        ok = take_operand(command, argv[i], &why);
    if (ok && command->operand && !*command->operand)
        ok = FAIL(&why, "%s is missing", command->operand_name);
    if (!ok) {
        complain("%s (see 'atlasgate %s --help')", why.text, command->name);
        *exit_code = EXIT_CANNOT_RUN;
    }
    return ok;
}
