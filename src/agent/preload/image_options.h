/* The options that `jlink --add-options` has built into a runtime image. */
#pragma once

#include "format/handover/archive_options.h"

/* `in_vm` is any address in libjvm.so. */
ArchiveWriting archive_writing_by_image(const void *in_vm);
