/* Finds a profile's method by name and signature, and so in another build of its assembly too. */
#pragma once

#include "clr/assembly.h"

/* The token of its definition, or 0. */
guint32 assembly_find_method(Assembly *assembly, const MethodIdentity *method);
