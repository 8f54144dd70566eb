#include "cli/command.h"
#include "format/trace.h"
#include "model/error.h"

#include <stdio.h>

static const Command *const commands[] = {
    &record_command, &attach_command, &ctl_command,  &report_command, &view_command,
    &diff_command,   &export_command, &warm_command, &aot_command,    &doctor_command};

static void print_help(FILE *file)
{
    fputs("Usage: jitwick COMMAND [OPTION...]\n\n"
          "Shows where a Mono or Java program spends time and memory.\n\n"
          "  jitwick record -e jit,calls -o app.jwk -- mono app.exe\n"
          "  jitwick report app.jwk\n"
          "  jitwick view app.jwk\n"
          "  jitwick warm -o fast -- mono app.exe\n\nCommands:\n",
          file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->help);
    fputs("\n`jitwick COMMAND --help` lists a command's options.\n", file);
}

static int run(char **words, GError **error)
{
    if (!words[0]) {
        print_help(stderr);
        return ERROR_USAGE;
    }
    if (g_str_equal(words[0], "--version")) {
        printf("jitwick %s (trace format %d)\n", JITWICK_VERSION, TRACE_VERSION);
        return 0;
    }
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, words[0])) {
        if (words[1])
            return run((char *[]){words[1], "--help", NULL}, error);
        print_help(stdout);
        return 0;
    }
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i]->name;
    int chosen = choose_name("command", words[0], names, G_N_ELEMENTS(names), sizeof *names, error);
    return chosen < 0 ? ERROR_USAGE : command_run(commands[chosen], words, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    int status = run(argv + (argc > 0), &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail_errno(&error, "standard output");
    if (!error)
        return status;
    say("%s", error->message);
    return error->domain == JITWICK_ERROR ? error->code : ERROR_FAILED;
}
