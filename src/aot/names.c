#include "aot/names.h"

static void append_name(GString *text, const AotProfile *profile, const AotRecord *record);

static void append_type(GString *text, const AotProfile *profile, const AotRecord *type)
{
    if (*type->name == '.')
        g_string_append(text, profile->records[type->owner]->name);
    g_string_append(text, type->name);
    if (type->instance != AOT_NONE)
        append_name(text, profile, profile->records[type->instance]);
}

static void append_name(GString *text, const AotProfile *profile, const AotRecord *record)
{
    if (record->kind == AOT_TYPE) {
        append_type(text, profile, record);
    } else if (record->kind == AOT_INSTANCE) {
        /* Instances share their arguments, so a small file can spell a name of any length. */
        for (int32_t i = 0; i < record->count && text->len < RECORD_MAX_TEXT; i++) {
            g_string_append(text, i ? ", " : "<");
            append_type(text, profile, profile->records[record->types[i]]);
        }
        g_string_append(text, record->count ? ">" : "");
    } else if (record->kind == AOT_METHOD) {
        g_autoptr(GString) middle = g_string_new(" ");
        append_type(middle, profile, profile->records[record->owner]);
        g_string_append_printf(middle, ":%s (", record->name);
        g_string_assign(text, record->detail);
        g_string_replace(text, "(", middle->str, (guint)(1 + RECORD_MAX_TEXT / middle->len));
    } else {
        g_string_append(text, record->name);
    }
}

char *aot_record_name(const AotProfile *profile, const AotRecord *record)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_name(text, profile, record);
    return g_utf8_make_valid(text->str, -1);
}
