/* What the programs of a recorded command tell `record` when they cannot be recorded. It comes over
 * a socket, since they may be unable to write a file, and their stderr is their own. */
#pragma once

#include "format/handover/bystander.h"

#include <glib.h>

typedef struct Notices Notices;

Notices *notices_new(void);
void notices_free(Notices *notices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notices, notices_free)

/* For HANDOVER_NOTICES_VARIABLE. */
const char *notices_token(const Notices *notices);
/* The different sentences of this kind so far, the earliest first. They last until the next call.
 */
const char *const *notices_of_kind(Notices *notices, NoticeKind kind);
