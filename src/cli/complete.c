/* jitwick complete: what a shell offers for the last word of a command line. It prints a line for
 * each candidate, with a tab before its help. If it prints none, the shell offers files. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

/* A candidate is `lead` and a name. The lead is what is typed already, such as "--view=". */
typedef struct {
    const char *word;
    int lead_length;
} Typed;

static void offer(Typed typed, const char *name, const char *help)
{
    if (g_str_has_prefix(name, typed.word + typed.lead_length))
        printf("%.*s%s\t%s\n", typed.lead_length, typed.word, name, help);
}

static void offer_commands(Typed typed, const Command *group)
{
    for (const Command *const *command = group->subcommands; *command; command++) {
        if (!(*command)->is_hidden)
            offer(typed, command_word(*command), (*command)->help);
    }
}

static void offer_options(Typed typed, const Command *command)
{
    for (const Option *option = command->options; option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        offer(typed, name, option->help);
    }
    offer(typed, "--help", "list the options");
}

/* The help lists the choices of VIEW, say, under "Views:". */
static void offer_listed(Typed typed, const Command *command, const char *value_name)
{
    g_autoptr(GString) help = g_string_new(NULL);
    if (command->add_help)
        command->add_help(help);
    g_autofree char *pattern = g_strdup_printf("^%ss?:\n((?:  .*\n)+)", value_name);
    g_auto(GStrv) parts =
        g_regex_split_simple(pattern, help->str, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
    g_auto(GStrv) lines = g_strsplit(g_strv_length(parts) > 1 ? parts[1] : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) columns = g_strsplit(g_strchug(*line), " ", 2);
        offer(typed, columns[0], g_strchug(columns[1]));
    }
}

/* `value_name` is in capitals, or is the choices themselves, as in text|json. */
static void offer_values(Typed typed, const Command *command, const char *value_name)
{
    const char *comma = strrchr(typed.word, ',');
    if (comma && g_str_has_suffix(value_name, "S"))
        typed.lead_length = (int)(comma + 1 - typed.word);
    if (g_ascii_isupper(*value_name)) {
        offer_listed(typed, command, value_name);
        return;
    }
    g_auto(GStrv) names = g_strsplit(value_name, "|", -1);
    for (char **name = names; *name; name++)
        offer(typed, *name, "");
}

/* The option that `word` names, up to any =, if it takes a value. */
static const Option *option_with_value(const Command *command, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (const Option *option = command->options; *name == '-' && option->name; option++) {
        gboolean matches = name[1] == '-' ? g_str_equal(name + 2, option->name)
                                          : name[1] && name[1] == option->letter && !name[2];
        if (matches && option->kind != OPTION_FLAG)
            return option;
    }
    return NULL;
}

static void complete_arguments(const Command *command, char **words)
{
    guint operands = 0;
    const Option *waiting = NULL;
    for (; words[1]; words++) {
        operands += !waiting && **words != '-';
        if (g_str_equal(*words, "--") || (operands && command->runs_a_program))
            return;
        waiting = waiting || strchr(*words, '=') ? NULL : option_with_value(command, *words);
    }
    const char *equals = strchr(*words, '=');
    const Option *joined = equals ? option_with_value(command, *words) : NULL;
    g_auto(GStrv) operand_names = g_strsplit(command->operands, " ", -1);
    if (waiting)
        offer_values((Typed){*words}, command, waiting->value_name);
    else if (joined)
        offer_values((Typed){*words, (int)(equals + 1 - *words)}, command, joined->value_name);
    else if (**words == '-')
        offer_options((Typed){*words}, command);
    else if (operands < g_strv_length(operand_names) && g_ascii_isalpha(*operand_names[operands]))
        offer_values((Typed){*words}, command, operand_names[operands]);
}

static void complete(const Command *command, char **words)
{
    if (!command->subcommands) {
        complete_arguments(command, words);
        return;
    }
    if (!words[1])
        offer_commands((Typed){*words}, command);
    for (const Command *const *inner = command->subcommands; words[1] && *inner; inner++) {
        if (g_str_equal(*words, command_word(*inner)))
            complete(*inner, words + 1);
    }
}

static int run(const void *arguments, char **words, GError **error)
{
    (void)arguments;
    (void)error;
    complete(command_root(), words[0] ? words : (char *[]){"", NULL});
    return 0;
}

const Command complete_command = {
    .name = "complete",
    .operands = "-- WORD...",
    .help = "list what the last word of a command line can become, for a shell",
    .options = (const Option[]){{0}},
    .runs_a_program = TRUE,
    .is_hidden = TRUE,
    .run = run,
};
