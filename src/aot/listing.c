#include "aot/listing.h"

#include "aot/names.h"
#include "base/phrase.h"
#include "base/plain.h"

static const struct {
    AotKind kind;
    const char *title;
    const char *key;
} sections[] = {{AOT_IMAGE, "Modules:", "modules"},
                {AOT_TYPE, "Types:", "types"},
                {AOT_METHOD, "Methods:", "methods"}};

void aot_listing_write_text(const AotListing *listing, FILE *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const GPtrArray *records = listing->records[sections[i].kind];
        if (!listing->shows[sections[i].kind])
            continue;
        fprintf(file, "%s\n", sections[i].title);
        for (guint place = 0; place < records->len; place++) {
            const AotRecord *record = records->pdata[place];
            g_autofree char *name = aot_record_name(listing->profile, record);
            gboolean is_image = record->kind == AOT_IMAGE;
            fputc('\t', file);
            write_line(file, "%s%s%s", is_image ? record->detail : "", is_image ? " " : "", name);
        }
    }
    for (size_t i = 0; listing->shows_summary && i < G_N_ELEMENTS(sections); i++) {
        guint chosen = listing->records[sections[i].kind]->len;
        size_t all = listing->profile->counts[sections[i].kind];
        fprintf(file, "%s\t%-8s %10s", i ? "" : "Summary:\n", sections[i].title,
                phrase_count(chosen).text);
        if (chosen != all)
            fprintf(file, "  (of %zu)", all);
        fputc('\n', file);
    }
}

static json_t *json_name(const AotProfile *profile, int32_t index)
{
    g_autofree char *name = aot_record_name(profile, profile->records[index]);
    return json_string(name);
}

static json_t *json_record(const AotProfile *profile, const AotRecord *record)
{
    if (record->kind == AOT_IMAGE)
        return json_pack("{s:o, s:o}", "name", json_text(record->name), "mvid",
                         json_text(record->detail));
    if (record->kind == AOT_TYPE)
        return json_pack("{s:o, s:o}", "type", json_name(profile, record->index), "module",
                         json_name(profile, record->owner));
    json_t *arguments = json_array();
    const AotRecord *instance =
        record->instance == AOT_NONE ? NULL : profile->records[record->instance];
    for (int32_t i = 0; instance && i < instance->count; i++)
        json_array_append_new(arguments, json_name(profile, instance->types[i]));
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:i, s:o}", "method", json_name(profile, record->index),
        "module", json_name(profile, profile->records[record->owner]->owner), "type",
        json_name(profile, record->owner), "name", json_text(record->name), "signature",
        json_text(record->detail), "parameters", record->count, "generic_arguments", arguments);
}

void aot_listing_write_json(const AotListing *listing, FILE *file)
{
    json_t *object = json_object();
    json_t *summary = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const GPtrArray *records = listing->records[sections[i].kind];
        json_object_set_new(summary, sections[i].key, json_integer(records->len));
        if (!listing->shows[sections[i].kind])
            continue;
        json_t *rows = json_array();
        for (guint place = 0; place < records->len; place++)
            json_array_append_new(rows, json_record(listing->profile, records->pdata[place]));
        json_object_set_new(object, sections[i].key, rows);
    }
    json_object_set_new(object, "summary", summary);
    write_json_value(file, object);
}
