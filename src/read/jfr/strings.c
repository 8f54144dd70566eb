#include "read/jfr/strings.h"

#include "format/jvm_names.h"

JfrString jfr_take_string(ByteCursor *in)
{
    JfrString string = {.form = take_byte(in)};
    if (!bytes_require(in, string.form <= JFR_STRING_LATIN1) || string.form <= JFR_STRING_EMPTY)
        return string;
    guint64 number = jfr_take_number(in);
    if (string.form == JFR_STRING_CONSTANT) {
        string.key = number;
    } else if (string.form == JFR_STRING_UTF16) {
        const guint8 *start = in->next;
        for (; number > 0 && !in->malformed; number--)
            jfr_take_number(in);
        string.bytes = bytes_of(start, (gsize)(in->next - start));
    } else {
        string.bytes = take_bytes(in, number);
    }
    return string;
}

char *jfr_string_text(JfrString string)
{
    ByteCursor *in = &string.bytes;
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
