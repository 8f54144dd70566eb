#include "base/plain.h"

#include "base/phrase.h"

#include <stdlib.h>

void write_led_line(FILE *file, const char *lead, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *shown = printable(text);
    fprintf(file, "%s%s\n", lead, shown);
}

void write_line(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_led_line(file, "", format, arguments);
    va_end(arguments);
}

json_t *json_text(const char *bytes)
{
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL;
    return text ? json_string(text) : json_null();
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, json_text(texts->pdata[i]));
    return array;
}

GHashTable *json_quotes_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free);
}

const char *json_quote(GHashTable *cache, const char *text)
{
    char *json = g_hash_table_lookup(cache, text);
    if (!json) {
        json_t *value = json_text(text);
        json = json_dumps(value, JSON_ENCODE_ANY);
        json_decref(value);
        g_hash_table_insert(cache, (void *)text, json);
    }
    return json;
}

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

void json_append(GString *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_bytes, text, flags);
}

void write_json_value(FILE *file, json_t *value)
{
    json_dumpf(value, file, JSON_INDENT(1));
    fputc('\n', file);
    json_decref(value);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_led_line(stderr, "jitwick: ", format, arguments);
    va_end(arguments);
}
