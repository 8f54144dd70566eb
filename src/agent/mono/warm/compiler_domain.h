/* Mono's AOT compiler looks for a profile's assemblies in the domain's list, which nothing fills
 * while compiling. It then silently drops every generic instance that spans two assemblies. This
 * fills the list. That rests on the layout of MonoDomain, so it is checked through the public API,
 * and left undone if the check fails. */
#pragma once

#include "format/warm/manifest.h"

#include <mono/metadata/profiler.h>

void compiler_domain_start(MonoProfilerHandle profiler, const WarmManifest *manifest);
