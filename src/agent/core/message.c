#include "agent/core/message.h"

#include "agent/core/quiet_write.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

void agent_say(const char *format, ...)
{
    int saved_errno = errno;
    char line[2048] = "jitwick: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
#ifdef __ANDROID__
    /* An app's stderr goes nowhere, and bionic sends this to logcat. */
    syslog(LOG_WARNING, "%s", line);
#endif
    length = strlen(line);
    line[length] = '\n';
    quiet_write(STDERR_FILENO, line, length + 1);
    errno = saved_errno;
}
