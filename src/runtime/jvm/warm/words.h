/* The command of a JDK's launcher, put together again. */
#pragma once

#include "runtime/jvm/warm/command.h"

/* Spells the command with `more_options` for the JVM and `arguments` for the program. Either may be
 * NULL, as may the command's lists. */
char **java_command_words(const JavaCommand *command, const char *const *more_options,
                          char **arguments);
