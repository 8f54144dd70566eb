#include "base/draft.h"
#include "base/error.h"
#include "base/plain.h"
#include "cli/command.h"
#include "format/trace/container.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const Command *const commands[] = {
    &record_command, &attach_command,   &ctl_command,  &report_command, &view_command,
    &diff_command,   &export_command,   &warm_command, &aot_command,    &browser_command,
    &doctor_command, &complete_command, NULL};

static void add_help(GString *help)
{
    g_string_append(help, "\nExamples:\n"
                          "  jitwick record -e jit,calls -o app.jwk -- mono app.exe\n"
                          "  jitwick report app.jwk\n"
                          "  jitwick view app.jwk\n"
                          "  jitwick warm -o fast -- java -jar app.jar\n"
                          "\n`jitwick COMMAND --help` lists a command's options.\n");
}

static const Command jitwick_command = {
    .name = "",
    .help = "show where a Mono, Java or .NET program spends time and memory",
    .add_help = add_help,
    .subcommands = commands,
};

static int run(char **argv, GError **error)
{
    if (g_strcmp0(argv[1], "--version") == 0) {
        printf("jitwick %s (trace format %d)\n", JITWICK_VERSION, TRACE_VERSION);
        return 0;
    }
    if (g_strcmp0(argv[1], "help") == 0)
        return command_run(&jitwick_command,
                           (char *[]){argv[0], argv[2] ? argv[2] : "--help", "--help", NULL},
                           error);
    return command_run(&jitwick_command, argv, error);
}

/* If we were started with a standard stream closed, a file of ours would take its number, and our
 * messages could land in a trace. These fillers fail as a closed stream does, and a program that we
 * run does not inherit them. */
static void fill_closed_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
    }
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    g_autoptr(GError) error = NULL;
    int status = run(argc > 0 ? argv : (char *[]){"jitwick", NULL}, &error);
    if (!error)
        finish_standard_output(&error);
    if (!error)
        return status;
    say("%s", error->message);
    return error->domain == JITWICK_ERROR ? error->code : ERROR_FAILED;
}
