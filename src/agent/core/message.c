#include "agent/core/message.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A closed pipe or a size limit on stderr raises a signal that would end the program. */
static void write_without_signals(const char *text, size_t length)
{
    sigset_t fatal;
    sigset_t saved;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &saved);
    if (write(STDERR_FILENO, text, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

void agent_say(const char *format, ...)
{
    int saved_errno = errno;
    char line[2048] = "jitwick: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length] = '\n';
    write_without_signals(line, length + 1);
    errno = saved_errno;
}
