/* The version and the command line of the JVM. */
#include "read/jfr/process.h"

/* The JDK writes a sentence with "JRE (17.0.9+9)" in it. async-profiler writes the VM's own number,
 * which for Java 8 is such as 25.392-b08. */
static char *describe_runtime(const char *version)
{
    const char *jre = strstr(version, " JRE ");
    const char *number = jre ? jre : version;
    /* A vendor's own name for the build may come first. */
    while (jre && *number && (number == jre || number[-1] != '(' || !g_ascii_isdigit(*number)))
        number++;
    if (!jre && g_str_has_prefix(number, "25.") && strstr(number, "-b"))
        number = "1.8";
    int length = g_ascii_isdigit(*number) ? (int)MIN(strcspn(number, "+-) "), 32) : 0;
    return g_strdup_printf("Java%s%.*s", length ? " " : "", length, number);
}

typedef struct {
    GString *text;
    GString *lengths;
} Command;

static void add_word(Command *command, const char *word, gsize length)
{
    g_string_append(command->text, command->text->len ? " " : "");
    g_string_append_len(command->text, word, (gssize)length);
    g_string_append_printf(command->lengths, "%zu ", length);
}

/* The JVM has joined the words with spaces. But it keeps its own options, which all start with a
 * dash, apart from the program and its arguments. */
static void set_command(JfrProcess *process, const char *options, const char *program)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) lengths = g_string_new(NULL);
    Command command = {text, lengths};
    add_word(&command, "java", strlen("java"));
    while (*options) {
        const char *next = strstr(options, " -");
        gsize length = next ? (gsize)(next - options) : strlen(options);
        add_word(&command, options, length);
        options += length + (next != NULL);
    }
    gsize length = strcspn(program, " ");
    if (length > strlen(".jar") && g_str_has_prefix(program + length - strlen(".jar"), ".jar"))
        add_word(&command, "-jar", strlen("-jar"));
    if (length > 0)
        add_word(&command, program, length);
    g_string_append(text, program + length);
    profile_set_command(process->input->profile, process->process,
                        (CommandText){text->str, lengths->str});
}

void jfr_learn_jvm_information(JfrProcess *process, const JfrValues *event)
{
    if (process->has_jvm_information)
        return;
    process->has_jvm_information = TRUE;
    const JfrConstants *constants = process->survey->constants;
    process->process->pid = (guint32)jfr_number(event, JFR_ID);
    process->jvm_start = jfr_number(event, JFR_JVM_START);
    g_autofree char *runtime = describe_runtime(jfr_text(constants, event, JFR_JVM_VERSION));
    process->process->runtime = symbols_text(process->input->profile->symbols, runtime, -1);
    set_command(process, jfr_text(constants, event, JFR_JVM_ARGUMENTS),
                jfr_text(constants, event, JFR_JAVA_ARGUMENTS));
}
