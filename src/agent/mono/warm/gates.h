/* Makes a program load its assemblies when it would without images.
 *
 * Mono loads all that an image refers to along with it. A program can see that: its list of
 * assemblies is longer, its AssemblyLoad handler misses them, and it comes too late to choose a
 * build of its own. So that loading is stopped, and a method is hidden until all that it needs has
 * been loaded, in the build that it was compiled for. The first method to need an assembly is thus
 * JITted, and the JIT loads the assembly as it always does. */
#pragma once

#include "format/warm/gates.h"

#include <mono/metadata/profiler.h>
#include <stdbool.h>

/* `on_taken` is told the name of each image that Mono has taken, when it is opened for use. */
void gates_start(MonoProfilerHandle profiler, void (*on_taken)(const char *name));
/* Call it before registering the assembly's image. False if that must not be done. */
bool gates_add(MonoAssembly *assembly, void **header, const WarmGates *table);
/* Finishes with the image that this thread has just loaded, if Mono's next step has not yet. */
void gates_settle(void);
/* Whether Mono's complaints on this thread are of our making. */
bool gates_are_misleading_mono(void);
