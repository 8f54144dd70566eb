/* Gives the runtime's modules, types and methods their numbers in the trace, and writes the records
 * that name them. Each function returns 0 if the runtime will not say, or recording has stopped.
 *
 * Any thread may call these, but no signal handler, and the id must be one that is still loaded. An
 * id that was asked for before takes no lock. */
#pragma once

#include "agent/coreclr/names/metadata.h"

uint32_t naming_module(ClrModule module);
uint32_t naming_class(ClrClass class);
/* Dynamic methods and stubs too. Their ids are used again with no notice, so each is read afresh.
 */
uint32_t naming_function(ClrFunction function);
/* One number for all instances of a method. `image` is from naming_module. It is as safe as
 * `metadata` is, and remembers nothing. */
uint32_t naming_definition(Metadata *metadata, uint32_t image, uint32_t token);
/* The same for a type. */
uint32_t naming_type_definition(Metadata *metadata, uint32_t image, uint32_t token);
