/* The class whose methods, the probes, rewritten code calls. It is in java.lang, so every loader
 * and module sees it. What a probe cannot do by itself, it leaves to a native method of the same
 * name in a second class. probe_bodies.c has their code. */
#pragma once

#include "agent/jvmti/classes/constants.h"

#define COUNTER_CLASS "java/lang/JitwickCounter"
#define COUNTER_CLASS_NAME "java.lang.JitwickCounter"
/* Outside java.base, where HotSpot would warn on stdout of a native method that we bind. */
#define COUNTER_MISS_CLASS "jitwick/Miss"

typedef enum {
    PROBE_HIT,    /* counts a call */
    PROBE_ENTER,  /* opens a timed frame */
    PROBE_LEAVE,  /* closes one, and any that are still open inside it */
    PROBE_SETTLE, /* closes only those inside it, and sets its mark */
    PROBE_UNWIND, /* leave, for a constructor that throws */
    PROBE_THROWN, /* before an athrow */
    PROBE_MADE,   /* at the end of Throwable's constructors */
    PROBE_CAUGHT, /* at the start of a handler that may catch a VirtualMachineError */
    PROBE_COUNT,
} Probe;

enum {
    /* On top of a stack that a native probe takes: itself, and the probe that called it. */
    PROBE_FRAMES = 2
};

extern const MemberName probe_names[PROBE_COUNT];
/* The first parameter is the thread, or a virtual thread's carrier. For hit it is that one's id. */
extern const MemberName native_probe_names[PROBE_COUNT];

/* The JDK's internal names that the class uses, which differ between versions. */
typedef struct {
    const char *unsafe_class;
    const char *unsafe_type;
    const char *get_unsafe_descriptor;
    const char *hidden_annotation;
    const char *no_inlining_annotation;
    const char *current_thread;
} JdkNames;

JdkNames counter_class_jdk_names(int java_version);

/* The addresses that are built into the code. */
typedef struct {
    JdkNames jdk;
    uint64_t id_offset; /* of Thread.tid; getId() can be overridden */
    /* See counts/counter_pages.h. */
    uintptr_t rows;
    uintptr_t table;
    uintptr_t no_page;
    /* See calls/timing.h. */
    uintptr_t writer_slots;
    uintptr_t numbers;
    uintptr_t ticker;
} CounterPlaces;

/* Each adds a class file to `out`. */
void counter_class_make(const CounterPlaces *places, Buffer *out);
void counter_class_make_miss(const CounterPlaces *places, Buffer *out);
