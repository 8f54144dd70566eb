/* The calls that start a program. glibc's system and popen start a shell, which comes here. */
#include "agent/preload/interposing.h"
#include "format/handover/preloading.h"

#include <spawn.h>
#include <unistd.h>

INTERPOSE(our_execve, execve, FIRST_GLIBC);
INTERPOSE(our_execv, execv, FIRST_GLIBC);
INTERPOSE(our_execvp, execvp, FIRST_GLIBC);
INTERPOSE(our_execvpe, execvpe, GLIBC_OF_EXECVPE);
INTERPOSE(our_posix_spawn, posix_spawn, GLIBC_OF_SPAWN);
INTERPOSE(our_posix_spawnp, posix_spawnp, GLIBC_OF_SPAWN);

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

/* Early, because a lookup takes a lock, which the child of a fork may find held for good. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.posix_spawnp)
        return;
    next.execve = next_function("execve");
    next.execvpe = next_function("execvpe");
    next.posix_spawn = next_function("posix_spawn");
    next.posix_spawnp = next_function("posix_spawnp");
}

static int replace_process(const ProgramStart *program, void *unused)
{
    (void)unused;
    find_next();
    return (program->searches_path ? next.execvpe : next.execve)(program->file, program->arguments,
                                                                 program->environment);
}

int our_execve(const char *path, char *const *arguments, char *const *environment)
{
    ProgramStart program = {.file = path, .arguments = arguments, .environment = environment};
    return preloading_start(&program, replace_process, NULL);
}

int our_execvpe(const char *file, char *const *arguments, char *const *environment)
{
    ProgramStart program = {
        .file = file, .searches_path = true, .arguments = arguments, .environment = environment};
    return preloading_start(&program, replace_process, NULL);
}

int our_execv(const char *path, char *const *arguments)
{
    return our_execve(path, arguments, environ);
}

int our_execvp(const char *file, char *const *arguments)
{
    return our_execvpe(file, arguments, environ);
}

typedef struct {
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} Spawning;

static int spawn(const ProgramStart *program, void *data)
{
    const Spawning *how = data;
    find_next();
    return (program->searches_path ? next.posix_spawnp : next.posix_spawn)(
        how->child, program->file, how->actions, how->attributes, program->arguments,
        program->environment);
}

int our_posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                    const posix_spawnattr_t *attributes, char *const *arguments,
                    char *const *environment)
{
    ProgramStart program = {.file = path, .arguments = arguments, .environment = environment};
    return preloading_start(&program, spawn, &(Spawning){child, actions, attributes});
}

int our_posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const *arguments,
                     char *const *environment)
{
    ProgramStart program = {
        .file = file, .searches_path = true, .arguments = arguments, .environment = environment};
    return preloading_start(&program, spawn, &(Spawning){child, actions, attributes});
}
