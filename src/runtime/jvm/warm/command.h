/* The command of a JDK's launcher, taken apart. Every path to code is made absolute, so that it
 * means the same from any directory. */
#pragma once

#include <glib.h>

typedef struct {
    char *launcher;
    GPtrArray *options;       /* the JVM's, but for those below; a word each, with no -J */
    GPtrArray *agents;        /* options too */
    GPtrArray *added_modules; /* options too */
    char *class_path;         /* each of these four may be NULL */
    char *module_path;
    char *jar;
    char *main;             /* a class, a source file or --module=NAME */
    GPtrArray *other_files; /* that options name: argument files, agents, the boot class path */
    char **arguments;
} JavaCommand;

/* How the options start that choose an archive, and so clash with ours; up to a NULL. */
extern const char *const java_archive_options[];
/* The variables that the JVM takes options from; up to a NULL. */
extern const char *const java_option_variables[];

/* The result needs clearing even after a failure. */
gboolean java_command_parse(JavaCommand *command, char **words, GError **error);
void java_command_clear(JavaCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JavaCommand, java_command_clear)
