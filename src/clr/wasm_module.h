/* As much of WebAssembly's binary format as it takes to unwrap Webcil. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

gboolean wasm_module_recognises(ByteCursor file);
/* A data segment's bytes. Empty if there is none, or if it or an earlier one is not passive. */
ByteCursor wasm_module_data(ByteCursor file, guint index);
