/* The commands. `argv[0]` is the command's name, and each returns the exit code. */
#ifndef AG_CLI_COMMANDS_H
#define AG_CLI_COMMANDS_H

int demo_command(int argc, char **argv);
int replay_command(int argc, char **argv);

#endif
