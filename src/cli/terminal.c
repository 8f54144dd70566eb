#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    FIRST_PROGRESS_US = 300000,
    NEXT_PROGRESS_US = 100000,
};

static gboolean takes_escapes(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

Output terminal_output(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (Output){
        .file = stdout,
        .colour = takes_escapes(STDOUT_FILENO) && !(no_colour && *no_colour),
        .width = size.ws_col,
    };
}

static void update(void *state, double fraction)
{
    ProgressLine *line = state;
    gint64 now_us = g_get_monotonic_time();
    if (now_us < line->next_us)
        return;
    *line = (ProgressLine){now_us + NEXT_PROGRESS_US, TRUE};
    fprintf(stderr, "\rjitwick: reading, %d%%\033[K", (int)(100 * fraction));
}

static void reset(ProgressLine *line)
{
    *line = (ProgressLine){.next_us = g_get_monotonic_time() + FIRST_PROGRESS_US};
}

static void finish(void *state)
{
    ProgressLine *line = state;
    if (line->is_shown)
        fputs("\r\033[K", stderr);
    reset(line);
}

Progress progress_line_start(ProgressLine *line)
{
    reset(line);
    return (Progress){
        .update = takes_escapes(STDERR_FILENO) ? update : NULL, .finish = finish, .state = line};
}
