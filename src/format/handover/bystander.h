/* Helpers for the preloaded library, which runs inside programs that know nothing of it, even
 * between fork and exec. Nothing here allocates or locks, and no descriptor is ever 0, 1 or 2.
 * Agents use agent/core/os/descriptor.h instead, which takes a lock and so is safe among their
 * threads. */
#pragma once

#include <stdbool.h>

/* What `record` is told about programs that it will not see. */
typedef enum {
    NOTICE_UNRECORDED = 'U',   /* a program ran out of its reach */
    NOTICE_MAYBE_MISSED = 'M', /* this matters only if nothing at all was recorded */
} NoticeKind;

/* A token is this many characters. The first half names the socket, which any user can see. The
 * whole starts each notice, and so shows that it comes from this run. */
enum {
    NOTICE_TOKEN_LENGTH = 32,
    NOTICE_MOST_BYTES = 1024,
};

struct sockaddr_un;

/* NULL if it is not set. `environment` may be NULL. */
const char *bystander_variable(char *const *environment, const char *name);
/* Opens a file for reading, and never blocks. Returns -1 on failure. */
int bystander_open(const char *path);

/* The address is abstract, so that another user or a process with other mounts can reach it.
 * Returns its size. */
unsigned bystander_notice_address(const char *token, struct sockaddr_un *address);
/* Sends the `record` of this environment one sentence, made of `parts`, which end with NULL. It
 * never waits. False if `record` has gone or is in another network namespace. */
bool bystander_notify(char *const *environment, NoticeKind kind, const char *const *parts);
