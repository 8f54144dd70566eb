/* Writes lines and JSON in which a name from a file stays plain text, whatever bytes it has. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* A line, with control characters escaped. */
void write_line(FILE *file, const char *format, ...) G_GNUC_PRINTF(2, 3);
void write_led_line(FILE *file, const char *lead, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
/* Such a line on stderr, after the tool's name. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Any bytes as a JSON string; NULL as null. */
json_t *json_text(const char *bytes);
json_t *json_texts(const GPtrArray *texts);
/* Names recur, so each is encoded once. The cache is a table from json_quotes_new, and knows a text
 * by its address. */
GHashTable *json_quotes_new(void);
const char *json_quote(GHashTable *cache, const char *text);
/* With the flags of json_dumps. */
void json_append(GString *text, const json_t *value, size_t flags);
/* Takes over `value`. */
void write_json_value(FILE *file, json_t *value);
