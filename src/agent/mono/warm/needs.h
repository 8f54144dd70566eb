/* Which assemblies the JIT would load to compile a method or to lay out a class. Corlib and the
 * assembly being compiled are always there, so they have no bit. */
#pragma once

#include "format/warm/gates.h"

#include <mono/metadata/class.h>

/* `announce` is called for each assembly as it gets the next bit. */
void needs_start(MonoImage *being_compiled, void (*announce)(MonoImage *image));
WarmNeeds needs_of_method(MonoMethod *method);
WarmNeeds needs_of_class(MonoClass *klass);
