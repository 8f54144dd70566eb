/* Heap snapshots, by FollowReferences. It finds what is alive without a collection. */
#pragma once

#include "agent/jvmti/vm.h"
#include "format/trace/heap_entries.h"

void heap_walk_begin(void);
/* Returns the reason for a failure. One thread at a time. */
const char *heap_walk_take_snapshot(JNIEnv *jni, SnapshotFlags flags);
