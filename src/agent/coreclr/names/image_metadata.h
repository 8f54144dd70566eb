/* Opens a module's metadata from its image, apart from the runtime's own. Once a profiler asks the
 * runtime for a module's metadata, the runtime changes over to a form that can be written, and
 * loads that module's types more slowly for good. A start of Roslyn can take 15% longer. */
#pragma once

#include "agent/coreclr/clr.h"

extern const Guid metadata_import_id;

/* An IMetaDataImport2 that lasts for good. NULL if the module has no image, or may be unloaded. */
ComObject *image_metadata_of(ClrModule module);
