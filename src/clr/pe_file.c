#include "clr/pe_file.h"

#include "base/error.h"
#include "clr/wasm_module.h"

enum {
    DOS_MAGIC = 0x5a4d,
    PE_MAGIC = 0x4550,
    PE32_PLUS = 0x20b,
    CLI_DIRECTORY = 14,
    SECTION_SIZE = 40,
    SECTION_NAME_SIZE = 8,
    WEBCIL_MAGIC = 0x4c496257,
    WEBCIL_HEADER_SIZE = 28,
    WEBCIL_SECTION_SIZE = 16,
    WEBCIL_SEGMENT = 1,
};

Span pe_file_from(const PeFile *file, guint32 address)
{
    for (gsize at = 0; at < file->sections.size; at += file->section_size) {
        guint32 offset = address - span_number(file->sections, at + 4, 4);
        if (offset < span_number(file->sections, at + 8, 4))
            return span_from(file->bytes,
                             (guint64)span_number(file->sections, at + 12, 4) + offset);
    }
    return (Span){0};
}

/* The bytes that an address and a size, side by side in `directory`, stand for. */
static Span follow(const PeFile *file, Span directory)
{
    return span_part(pe_file_from(file, span_number(directory, 0, 4)), 0,
                     span_number(directory, 4, 4));
}

static gboolean find_metadata(PeFile *file, Span cli_directory, GError **error)
{
    file->metadata = follow(file, span_from(follow(file, cli_directory), 8));
    return file->metadata.size > 0 || fail(error, "the assembly is cut short or damaged");
}

static gboolean open_webcil(PeFile *file, Span bytes, GError **error)
{
    guint version = span_number(bytes, 4, 2);
    if (version > 1)
        return fail(error, "Webcil of version %u; jitwick reads 0 and 1", version);
    /* Version 1 has one more field. */
    Span sections = span_part(bytes, WEBCIL_HEADER_SIZE + 4 * version,
                              (guint64)span_number(bytes, 8, 2) * WEBCIL_SECTION_SIZE);
    *file = (PeFile){bytes, sections, WEBCIL_SECTION_SIZE};
    return find_metadata(file, span_part(bytes, 12, 8), error);
}

static gboolean open_pe(PeFile *file, Span bytes, GError **error)
{
    Span header = span_from(bytes, span_number(bytes, 0x3c, 4));
    if (span_number(bytes, 0, 2) != DOS_MAGIC || span_number(header, 0, 4) != PE_MAGIC)
        return fail(error, "not an assembly");
    Span optional = span_part(header, 24, span_number(header, 20, 2));
    Span sections =
        span_part(header, 24 + optional.size, (guint64)span_number(header, 6, 2) * SECTION_SIZE);
    guint directories = span_number(optional, 0, 2) == PE32_PLUS ? 112 : 96;
    Span directory = span_part(optional, directories + 8 * CLI_DIRECTORY, 8);
    if (sections.size && span_number(directory, 0, 4) == 0)
        return fail(error, "a native library, not an assembly");
    *file = (PeFile){bytes, span_from(sections, SECTION_NAME_SIZE), SECTION_SIZE};
    return find_metadata(file, directory, error);
}

gboolean pe_file_open(PeFile *file, Span bytes, GError **error)
{
    if (!wasm_module_recognises(bytes))
        return (span_number(bytes, 0, 4) == WEBCIL_MAGIC ? open_webcil : open_pe)(file, bytes,
                                                                                  error);
    Span payload = wasm_module_data(bytes, WEBCIL_SEGMENT);
    return span_number(payload, 0, 4) == WEBCIL_MAGIC
               ? open_webcil(file, payload, error)
               : fail(error, "a WebAssembly module that is cut short, or has no assembly in it");
}
