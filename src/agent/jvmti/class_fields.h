/* Tells the trace which field each index of a heap walk stands for. */
#pragma once

#include "agent/jvmti/vm.h"

#include <stdint.h>

#define NO_FIELD UINT32_MAX

typedef struct {
    uint32_t type;
    uint32_t weak_field; /* the one that keeps nothing alive, or NO_FIELD */
} ClassFacts;

/* It writes the fields of a type once. */
ClassFacts class_fields_describe(JNIEnv *jni, jclass class);
