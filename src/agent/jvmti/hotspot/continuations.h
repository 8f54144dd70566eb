/* The objects in Java's heap that hold a virtual thread's frozen frames. */
#pragma once

#include "agent/jvmti/hotspot/code.h"
#include "agent/jvmti/vm.h"

typedef struct {
    uintptr_t sp;
    uintptr_t end;
    uintptr_t parent; /* has the frames further out; or 0 */
} StackChunk;

/* Learns their layout, if the program has made a virtual thread by now. It initialises no class
 * that the program has not. */
void continuations_notice(JNIEnv *jni);
/* A local reference to a class of the JDK, or NULL if it has not been initialised. */
jclass continuations_find_class(JNIEnv *jni, const char *name);

/* These are for a job of peek_try. Until the layout is known, the first finds BLOB_NONE, and the
 * others may not be called. */
Blob continuation_entry_code(void);
bool continuation_yields_in(uintptr_t method);
uintptr_t continuation_last_chunk(uintptr_t continuation);
bool continuation_read_chunk(uintptr_t object, StackChunk *chunk);
