/* system and popen give their shell the environment of this very process, by a call that cannot be
 * interposed. So if the shell could not load our library, the library is taken out of this
 * process's own LD_PRELOAD. Nothing is ever added there, since the program would see it. */
#include "agent/preload/interposing.h"
#include "format/handover/bystander.h"
#include "format/handover/preloading.h"

#include <errno.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

INTERPOSE(our_system, system, FIRST_GLIBC);
INTERPOSE(our_popen, popen, FIRST_GLIBC);

static struct {
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} next;

/* These are looked up at load time, for the reason given in exec.c. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.popen)
        return;
    next.system = next_function("system");
    next.popen = next_function("popen");
}

static const char *preloads_of(char *const *environment)
{
    const char *list = bystander_variable(environment, "LD_PRELOAD");
    return list ? list : "";
}

static int adopt_preloads(const ProgramStart *shell, void *unused)
{
    (void)unused;
    const char *present = preloads_of(environ), *right = preloads_of(shell->environment);
    /* The variable is set even to nothing, since unsetenv would move the other variables under a
     * thread that reads them. */
    if (strlen(right) < strlen(present))
        setenv("LD_PRELOAD", right, true);
    else if (strlen(right) > strlen(present))
        bystander_notify(environ, NOTICE_UNRECORDED,
                         (const char *[]){program_invocation_short_name,
                                          " called system or popen without jitwick's library in "
                                          "LD_PRELOAD: any JVM started that way was not recorded; "
                                          "add to that variable instead of replacing it",
                                          NULL});
    return 0;
}

static void prepare_for_shell(void)
{
    int earlier_error = errno;
    find_next();
    ProgramStart shell = {.file = _PATH_BSHELL, .environment = environ};
    preloading_start(&shell, adopt_preloads, NULL);
    errno = earlier_error;
}

int our_system(const char *command)
{
    prepare_for_shell();
    return next.system(command);
}

FILE *our_popen(const char *command, const char *mode)
{
    prepare_for_shell();
    return next.popen(command, mode);
}
