/* Takes heap snapshots with JVMTI's FollowReferences, which finds what is alive without a
 * collection. */
#pragma once

#include "agent/jvmti/vm.h"
#include "format/trace/heap_entries.h"

void heap_walk_begin(void);
/* Returns NULL, or the reason for a failure. Only one thread may call it at a time. */
const char *heap_walk_take_snapshot(JNIEnv *jni, SnapshotFlags flags);
