#include "write/export/counts_json.h"

#include "base/plain.h"

#include <string.h>

static json_t *named_entry(const JvmMethod *parts)
{
    return json_pack("{s:s, s:s, s:s}", "class_name", parts->class_signature, "method_name",
                     parts->name, "method_descriptor", parts->descriptor);
}

/* Shop.Cart:Add (int,string) */
static json_t *split_entry(const char *name)
{
    g_autofree char *type = g_strdup(name);
    char *colon = strchr(type, ':');
    char *gap = colon ? g_strrstr(colon, " (") : NULL;
    if (!gap)
        return named_entry(&(JvmMethod){.class_signature = "", .name = name, .descriptor = ""});
    *colon = *gap = '\0';
    return named_entry(
        &(JvmMethod){.class_signature = type, .name = colon + 1, .descriptor = gap + 1});
}

GString *counts_json_make(const Symbols *symbols, const GArray *totals)
{
    GString *text = g_string_new("[");
    for (MethodId id = 0; id < totals->len; id++) {
        const MethodTotal *total = &g_array_index(totals, MethodTotal, id);
        const Method *method = symbols_method(symbols, id);
        if (!total->calls && !total->inexact)
            continue;
        json_t *entry = method->jvm ? named_entry(method->jvm) : split_entry(method->name);
        if (total->inexact)
            json_object_set_new(entry, "inexact", json_string(inexact_names[total->inexact]));
        json_object_set_new(entry, "count", json_integer(total->calls));
        g_string_append(text, text->len > 1 ? ",\n" : "");
        json_append(text, entry, JSON_COMPACT);
        json_decref(entry);
    }
    return g_string_append(text, "]\n");
}
