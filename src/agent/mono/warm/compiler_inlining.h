/* Mono checks, on loading an image, every assembly that the image refers to. But a call that was
 * inlined leaves no reference, so a library that is only ever inlined could be replaced, and its
 * old code would still run. This keeps the first few calls into each assembly from being inlined.
 */
#pragma once

#include <mono/metadata/profiler.h>

void compiler_inlining_start(MonoProfilerHandle profiler);
