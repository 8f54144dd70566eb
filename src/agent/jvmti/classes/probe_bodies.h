/* The bytecode of the probes. */
#pragma once

#include "agent/jvmti/classes/assembler.h"
#include "agent/jvmti/classes/counter_class.h"

enum {
    PROBE_MAX_STACK = 12,
    PROBE_MAX_LOCALS = 14,
};

/* `native` is the method that the probe falls back on. */
void probe_body_emit(Assembler *code, const CounterPlaces *places, Probe probe, MemberName native);
