/* Writes the names of a type's fields that hold references, by offset, once for each type. */
#pragma once

#include <mono/metadata/class.h>

void fields_describe(MonoClass *type, uint32_t id);
