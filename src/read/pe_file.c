#include "read/pe_file.h"

#include "model/error.h"

enum {
    DOS_MAGIC = 0x5a4d,
    PE_MAGIC = 0x4550,
    PE32_PLUS = 0x20b,
    CLI_DIRECTORY = 14,
    SECTION_SIZE = 40,
};

/* The bytes that an address and a size, side by side in `directory`, stand for. */
static Span follow(Span file, Span sections, Span directory)
{
    guint32 address = span_number(directory, 0, 4);
    for (gsize at = 0; at < sections.size; at += SECTION_SIZE) {
        guint32 offset = address - span_number(sections, at + 12, 4);
        if (offset < span_number(sections, at + 16, 4))
            return span_part(file, (guint64)span_number(sections, at + 20, 4) + offset,
                             span_number(directory, 4, 4));
    }
    return (Span){0};
}

gboolean pe_file_find_metadata(Span file, Span *metadata, GError **error)
{
    Span header = span_from(file, span_number(file, 0x3c, 4));
    if (span_number(file, 0, 2) != DOS_MAGIC || span_number(header, 0, 4) != PE_MAGIC)
        return fail(error, "not an assembly");
    Span optional = span_part(header, 24, span_number(header, 20, 2));
    Span sections =
        span_part(header, 24 + optional.size, (guint64)span_number(header, 6, 2) * SECTION_SIZE);
    guint directories = span_number(optional, 0, 2) == PE32_PLUS ? 112 : 96;
    Span directory = span_part(optional, directories + 8 * CLI_DIRECTORY, 8);
    if (sections.size && span_number(directory, 0, 4) == 0)
        return fail(error, "a native library, not an assembly");
    *metadata = follow(file, sections, span_from(follow(file, sections, directory), 8));
    return metadata->size > 0 || fail(error, "the assembly is cut short or damaged");
}
