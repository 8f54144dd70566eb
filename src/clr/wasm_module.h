/* As much of WebAssembly's binary format as it takes to unwrap Webcil. */
#pragma once

#include "base/span.h"

gboolean wasm_module_recognises(Span file);
/* A data segment's bytes. Empty if there is none, or if it or an earlier one is not passive. */
Span wasm_module_data(Span file, guint index);
