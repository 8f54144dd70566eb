#include "read/jfr/strings.h"

#include "format/hash.h"
#include "format/jvm_names.h"

static ByteCursor bytes_of_string(JfrString string)
{
    return bytes_of(string.size ? string.start : NULL, string.size);
}

char *jfr_string_text(JfrString string)
{
    ByteCursor bytes = bytes_of_string(string);
    ByteCursor *in = &bytes;
    GString *text = g_string_sized_new(bytes_left(*in));
    if (string.form == JFR_STRING_UTF8)
        g_string_append_len(text, (const char *)in->next, (gssize)bytes_left(*in));
    while (string.form != JFR_STRING_UTF8 && bytes_left(*in) > 0)
        g_string_append_unichar(text, string.form == JFR_STRING_LATIN1
                                          ? take_byte(in)
                                          : (gunichar)(guint16)jfr_take_number(in));
    /* The JVM's UTF-8 has each half of a surrogate pair on its own, and so now has its UTF-16. */
    jvm_text_to_utf8(text->str);
    return g_string_free(text, FALSE);
}

const char *jfr_string_intern(JfrString string, Symbols *symbols)
{
    g_autofree char *text = jfr_string_text(string);
    return symbols_text(symbols, text, -1);
}

guint64 jfr_string_hash(JfrString string)
{
    return hash_bytes(bytes_of_string(string).next, string.size, 0) + string.form;
}
