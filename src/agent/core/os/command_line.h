/* The arguments of the process that the agent is in. */
#pragma once

#include <stddef.h>

typedef struct {
    char *bytes; /* each argument ends in a NUL; NULL if they cannot be read; free() it */
    size_t size;
} CommandLine;

CommandLine command_line_read(void);
/* Takes out the arguments that end in `suffix`. */
void command_line_drop(CommandLine *command, const char *suffix);
/* Writes the lengths of as many arguments as fit, in decimal with a space after each. Call it
 * before command_line_join. */
void command_line_list_lengths(const CommandLine *command, char *text, size_t size);
/* Turns the bytes into one text, with spaces between the arguments. */
void command_line_join(CommandLine *command);
