/* The commands, and what they share. Add one to `commands` in main.c. */
#pragma once

#include "base/plain.h"
#include "base/typed.h"
#include "write/warnings.h"

/* An option of a command. Parsing, --help, the manual and completion come from these. */
typedef struct {
    const char *name;
    char letter;
    enum {
        OPTION_FLAG,  /* gboolean */
        OPTION_VALUE, /* char * */
        OPTION_LIST,  /* char **: it may be repeated */
    } kind;
    size_t offset; /* in the command's arguments */
    /* The choices, as in text|json, or a word in capitals. The shells complete the choices, and
     * what the command's help lists under that word, as in "Views:". */
    const char *value_name;
    const char *help;
} Option;

/* clang-format off */
#define FORCE_OPTION(offset) \
    {"force", 0, OPTION_FLAG, offset, NULL, "let -o replace a file of another kind"}
/* clang-format on */

typedef struct Command {
    const char *name; /* that of a subcommand starts with its group's */
    const char *operands;
    const char *help;
    const Option *options; /* up to one with no name */
    size_t arguments_size;
    /* Options end at the first operand, because the rest is another program's. */
    gboolean runs_a_program;
    gboolean is_hidden;              /* it is not for people */
    void (*add_help)(GString *help); /* may be NULL */
    /* Returns the exit status, unless it sets an error, whose code is then the status. */
    int (*run)(const void *arguments, char **operands, GError **error);
    const struct Command *const *subcommands; /* up to a NULL; a group has only these */
} Command;

enum {
    STATUS_CHECK_FAILED = 3
};

extern const Command record_command, attach_command, ctl_command, report_command, view_command,
    diff_command, export_command, aot_command, aot_check_command, warm_command, doctor_command;

extern const Command complete_command, browser_command;

/* The last word of its name. */
const char *command_word(const Command *command);
/* The group that was run first, which has all the others under it. */
const Command *command_root(void);
/* Parses `argv`, whose first word is the command's name, and runs the command. */
int command_run(const Command *command, char **argv, GError **error);

/* These take NULL for an option that was not given. `all` is G_MAXUINT. */
gboolean parse_limit(const char *text, guint *limit, GError **error);
gboolean parse_text_or_json(const char *text, gboolean *is_json, GError **error);
