/* Java's methods among the symbols. */
#pragma once

#include "model/symbols.h"

/* The texts of `method` come from symbols_text. Methods that differ only in what they return stay
 * apart: a bridge, or else each but the first, has its result in its name. */
MethodId jvm_methods_add(Symbols *symbols, const JvmMethod *method, gboolean is_bridge);
/* From the name that another profiler gives a class, such as shop/Cart, the signature that JVMTI
 * gives: Lshop/Cart; with a dot before a hidden class's address. It is from symbols_text. */
const char *jvm_class_signature(Symbols *symbols, const char *class_name);
