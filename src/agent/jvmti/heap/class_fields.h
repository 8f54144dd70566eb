/* Tells the trace which field each index of a heap walk stands for. */
#pragma once

#include "agent/core/key_map.h"
#include "agent/jvmti/vm.h"

#include <stdint.h>

#define NO_FIELD UINT32_MAX

typedef struct {
    uint32_t type;
    uint32_t weak_field; /* the index of a weak reference's referent, or NO_FIELD */
} ClassFacts;

KEY_MAP_OF(ClassFacts, class_facts);

/* The first call for a type also writes the names of its fields to the trace. */
ClassFacts class_fields_describe(JNIEnv *jni, jclass class);
