#include "cli/command.h"

#include "base/error.h"
#include "base/plain.h"
#include "format/spelling.h"

#include <stdio.h>
#include <string.h>

static const Command *root;

gboolean parse_limit(const char *text, guint *limit, GError **error)
{
    if (g_strcmp0(text, "all") != 0)
        return !text || parse_number("--limit", text, 0, limit, error);
    *limit = G_MAXUINT;
    return TRUE;
}

gboolean parse_text_or_json(const char *text, gboolean *is_json, GError **error)
{
    static const char *const formats[] = {"text", "json"};
    int chosen = choose_name("format", text ? text : "text", formats, G_N_ELEMENTS(formats),
                             sizeof *formats, error);
    *is_json = chosen == 1;
    return chosen >= 0;
}

static GOptionContext *make_context(const Command *command, void *arguments)
{
    /* Values are parsed as file names, because GLib would convert strings from the locale's
     * charset. */
    static const GOptionArg kinds[] = {[OPTION_FLAG] = G_OPTION_ARG_NONE,
                                       [OPTION_VALUE] = G_OPTION_ARG_FILENAME,
                                       [OPTION_LIST] = G_OPTION_ARG_FILENAME_ARRAY};
    GOptionContext *context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->runs_a_program);
    for (const Option *option = command->options; option->name; option++) {
        GOptionEntry entries[2] = {{.long_name = option->name,
                                    .short_name = option->letter,
                                    .arg = kinds[option->kind],
                                    .arg_data = (char *)arguments + option->offset}};
        g_option_context_add_main_entries(context, entries, NULL);
    }
    return context;
}

static void print_help(const Command *command)
{
    g_autoptr(GString) help = g_string_new(NULL);
    g_string_printf(help, "Usage: jitwick %s%s%s%s\n\n%c%s.\n", command->name,
                    command->options->name ? " [OPTION...]" : "", *command->operands ? " " : "",
                    command->operands, g_ascii_toupper(*command->help), command->help + 1);
    for (const Option *option = command->options; option->name; option++) {
        g_autofree char *words = g_strjoin(" ", option->name, option->value_name, NULL);
        char letter[] = {'-', option->letter, ',', '\0'};
        g_string_append_printf(help, "%s  %3s --%-21s  %s\n",
                               option == command->options ? "\nOptions:\n" : "",
                               option->letter ? letter : "", words, option->help);
    }
    if (command->add_help)
        command->add_help(help);
    fputs(help->str, stdout);
}

/* GLib names an unknown option in its message only. */
static void explain_failure(const Command *command, const GError *cause, GError **error)
{
    const char *typed = strstr(cause->message, " --");
    Spelling spelling = {.typed = typed ? typed + 3 : ""};
    for (const Option *option = command->options; option->name; option++)
        spelling_consider(&spelling, option->name);
    if (cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && typed && spelling.nearest)
        fail_usage(error, "unknown option%s; did you mean --%s?", typed, spelling.nearest);
    else
        fail_usage(error, "%s; see `jitwick %s --help`", cause->message, command->name);
}

static void free_arguments(const Command *command, char *arguments)
{
    for (const Option *option = command->options; option->name; option++) {
        if (option->kind == OPTION_VALUE)
            g_free(*(char **)(arguments + option->offset));
        else if (option->kind == OPTION_LIST)
            g_strfreev(*(char ***)(arguments + option->offset));
    }
    g_free(arguments);
}

/* GLib leaves the -- in when what follows it looks like an option. */
static void drop_separator(char **operands)
{
    while (*operands && !g_str_equal(*operands, "--"))
        operands++;
    g_free(*operands);
    for (; *operands; operands++)
        operands[0] = operands[1];
}

const char *command_word(const Command *command)
{
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

static int run_subcommand(const Command *group, char **argv, GError **error)
{
    gboolean wants_help = argv[0] && (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h"));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) help = g_string_new(NULL);
    g_string_printf(help, "Usage: jitwick %s%sCOMMAND [OPTION...]\n\n%c%s.\n\nCommands:\n",
                    group->name, *group->name ? " " : "", g_ascii_toupper(*group->help),
                    group->help + 1);
    for (const Command *const *command = group->subcommands; *command; command++) {
        if (g_strcmp0(argv[0], command_word(*command)) == 0)
            return command_run(*command, argv, error);
        if ((*command)->is_hidden)
            continue;
        g_ptr_array_add(names, (void *)command_word(*command));
        g_string_append_printf(help, "  %-8s  %s\n", command_word(*command), (*command)->help);
    }
    if (group->add_help)
        group->add_help(help);
    if (!argv[0] || wants_help)
        fputs(help->str, wants_help ? stdout : stderr);
    else
        choose_name("command", argv[0], (const char **)names->pdata, names->len, sizeof(char *),
                    error);
    return wants_help ? 0 : ERROR_USAGE;
}

const Command *command_root(void)
{
    return root;
}

int command_run(const Command *command, char **argv, GError **error)
{
    root = root ? root : command;
    if (command->subcommands)
        return run_subcommand(command, argv + 1, error);
    void *arguments = g_malloc0(command->arguments_size + 1);
    g_autoptr(GOptionContext) context = make_context(command, arguments);
    gboolean wants_help = FALSE;
    GOptionEntry help[2] = {{.long_name = "help", .short_name = 'h', .arg_data = &wants_help}};
    g_option_context_add_main_entries(context, help, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_option_context_parse_strv(context, &words, &cause)) {
        explain_failure(command, cause, error);
    } else if (wants_help) {
        print_help(command);
    } else {
        if (!command->runs_a_program || g_strcmp0(words[1], "--") == 0)
            drop_separator(words + 1);
        status = command->run(arguments, words + 1, error);
    }
    free_arguments(command, arguments);
    return status;
}
