#include "agent/core/os/tool.h"

#include "agent/core/os/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void tool_run(char **arguments)
{
    static const char in_this_library;
    char path[PATH_MAX] = "jitwick";
    Dl_info library;
    if (dladdr(&in_this_library, &library) && strrchr(library.dli_fname, '/'))
        snprintf(path, sizeof path, "%.*s/../../bin/jitwick",
                 (int)(strrchr(library.dli_fname, '/') - library.dli_fname), library.dli_fname);
    arguments[0] = access(path, X_OK) == 0 ? path : "jitwick";

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    arguments[0] = NULL;
    if (error)
        agent_say("cannot run `jitwick %s`: %s", arguments[1], strerror(error));
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}
