#include "clr/metadata.h"

#include "base/error.h"

#include <string.h>

enum {
    ROOT_MAGIC = 0x424a5342,
    HAS_EXTRA_WORD = 0x40,
    TINY_METHOD_HEADER = 2,
};

/* A column is a row of one table, written as R(table), or one of these. */
typedef enum {
    U16 = 1,
    U32,
    STRING,
    GUID,
    BLOB,
    TYPE_DEF_OR_REF,
    HAS_CONSTANT,
    HAS_ATTRIBUTE,
    HAS_MARSHAL,
    HAS_SECURITY,
    MEMBER_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD_DEF,
    FIRST_ROW_INDEX,
} ColumnKind;

#define R(table) (FIRST_ROW_INDEX + (table))

/* clang-format off */
/* Coded indices: how many low bits choose the table, and the tables, each as R(table). */
static const guint8 coded[FIRST_ROW_INDEX][24] = {
    [TYPE_DEF_OR_REF] = {2, R(0x02), R(0x01), R(0x1b)},
    [HAS_CONSTANT] = {2, R(0x04), R(0x08), R(0x17)},
    [HAS_ATTRIBUTE] = {5, R(0x06), R(0x04), R(0x01), R(0x02), R(0x08), R(0x09), R(0x0a), R(0x00),
                       R(0x0e), R(0x17), R(0x14), R(0x11), R(0x1a), R(0x1b), R(0x20), R(0x23),
                       R(0x26), R(0x27), R(0x28), R(0x2a), R(0x2c), R(0x2b)},
    [HAS_MARSHAL] = {1, R(0x04), R(0x08)},
    [HAS_SECURITY] = {2, R(0x02), R(0x06), R(0x20)},
    [MEMBER_PARENT] = {3, R(0x02), R(0x01), R(0x1a), R(0x06), R(0x1b)},
    [HAS_SEMANTICS] = {1, R(0x14), R(0x17)},
    [METHOD_DEF_OR_REF] = {1, R(0x06), R(0x0a)},
    [MEMBER_FORWARDED] = {1, R(0x04), R(0x06)},
    [IMPLEMENTATION] = {2, R(0x26), R(0x23), R(0x27)},
    [ATTRIBUTE_TYPE] = {3, R(0x06), R(0x0a)},
    [RESOLUTION_SCOPE] = {2, R(0x00), R(0x1a), R(0x23), R(0x01)},
    [TYPE_OR_METHOD_DEF] = {1, R(0x02), R(0x06)},
};

/* Tables lie back to back, so each one before the last that we read needs its layout. */
static const guint8 schema[TABLES_READ][METADATA_MOST_COLUMNS] = {
    /* 00 Module */ {U16, STRING, GUID, GUID, GUID},
    /* 01 TypeRef */ {RESOLUTION_SCOPE, STRING, STRING},
    /* 02 TypeDef */ {U32, STRING, STRING, TYPE_DEF_OR_REF, R(0x04), R(0x06)},
    /* 03 FieldPtr */ {R(0x04)},
    /* 04 Field */ {U16, STRING, BLOB},
    /* 05 MethodPtr */ {R(0x06)},
    /* 06 MethodDef */ {U32, U16, U16, STRING, BLOB, R(0x08)},
    /* 07 ParamPtr */ {R(0x08)},
    /* 08 Param */ {U16, U16, STRING},
    /* 09 InterfaceImpl */ {R(0x02), TYPE_DEF_OR_REF},
    /* 0a MemberRef */ {MEMBER_PARENT, STRING, BLOB},
    /* 0b Constant */ {U16, HAS_CONSTANT, BLOB},
    /* 0c CustomAttribute */ {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},
    /* 0d FieldMarshal */ {HAS_MARSHAL, BLOB},
    /* 0e DeclSecurity */ {U16, HAS_SECURITY, BLOB},
    /* 0f ClassLayout */ {U16, U32, R(0x02)},
    /* 10 FieldLayout */ {U32, R(0x04)},
    /* 11 StandAloneSig */ {BLOB},
    /* 12 EventMap */ {R(0x02), R(0x14)},
    /* 13 EventPtr */ {R(0x14)},
    /* 14 Event */ {U16, STRING, TYPE_DEF_OR_REF},
    /* 15 PropertyMap */ {R(0x02), R(0x17)},
    /* 16 PropertyPtr */ {R(0x17)},
    /* 17 Property */ {U16, STRING, BLOB},
    /* 18 MethodSemantics */ {U16, R(0x06), HAS_SEMANTICS},
    /* 19 MethodImpl */ {R(0x02), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},
    /* 1a ModuleRef */ {STRING},
    /* 1b TypeSpec */ {BLOB},
    /* 1c ImplMap */ {U16, MEMBER_FORWARDED, STRING, R(0x1a)},
    /* 1d FieldRVA */ {U32, R(0x04)},
    /* 1e EncLog */ {U32, U32},
    /* 1f EncMap */ {U32},
    /* 20 Assembly */ {U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING},
    /* 21 AssemblyProcessor */ {U32},
    /* 22 AssemblyOS */ {U32, U32, U32},
    /* 23 AssemblyRef */ {U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB},
    /* 24 AssemblyRefProcessor */ {U32, R(0x23)},
    /* 25 AssemblyRefOS */ {U32, U32, U32, R(0x23)},
    /* 26 File */ {U32, STRING, BLOB},
    /* 27 ExportedType */ {U32, U32, STRING, STRING, IMPLEMENTATION},
    /* 28 ManifestResource */ {U32, U32, STRING, IMPLEMENTATION},
    /* 29 NestedClass */ {R(0x02), R(0x02)},
    /* 2a GenericParam */ {U16, U16, TYPE_OR_METHOD_DEF, STRING},
};
/* clang-format on */

static gboolean is_wide(const Metadata *metadata, guint kind, guint heap_flags)
{
    if (kind >= FIRST_ROW_INDEX)
        return metadata->rows[kind - FIRST_ROW_INDEX] > G_MAXUINT16;
    if (kind <= BLOB)
        return kind >= STRING ? (heap_flags >> (kind - STRING) & 1) != 0 : kind == U32;
    for (const guint8 *table = coded[kind] + 1; *table; table++) {
        if (metadata->rows[*table - FIRST_ROW_INDEX] >> (16 - coded[kind][0]))
            return TRUE;
    }
    return FALSE;
}

static gboolean lay_out_tables(Metadata *metadata, Span stream)
{
    guint heap_flags = span_number(stream, 6, 1);
    guint64 at = 24;
    for (guint table = 0; table < G_N_ELEMENTS(metadata->rows); table++) {
        if (span_number(stream, 8 + table / 8, 1) >> table % 8 & 1) {
            metadata->rows[table] = span_number(stream, at, 4);
            at += 4;
        }
    }
    at += heap_flags & HAS_EXTRA_WORD ? 4 : 0;
    for (guint table = 0; table < TABLES_READ; table++) {
        guint8 *offsets = metadata->tables[table].offsets;
        for (guint column = 0; column < METADATA_MOST_COLUMNS; column++) {
            guint kind = schema[table][column];
            guint width = !kind ? 0 : is_wide(metadata, kind, heap_flags) ? 4 : 2;
            offsets[column + 1] = (guint8)(offsets[column] + width);
        }
        guint64 size = (guint64)metadata->rows[table] * offsets[METADATA_MOST_COLUMNS];
        metadata->tables[table].bytes = span_part(stream, at, size);
        at += size;
    }
    return at <= stream.size;
}

static Span find_stream(Span root, const char *wanted)
{
    guint64 at = 16 + (guint64)span_number(root, 12, 4) + 4;
    for (guint left = span_number(root, at - 2, 2); left > 0; left--) {
        Span name = span_from(root, at + 8);
        gsize length = name.size ? strnlen((const char *)name.bytes, MIN(name.size, 32)) : 0;
        if (name.size && length == strlen(wanted) && memcmp(name.bytes, wanted, length) == 0)
            return span_part(root, span_number(root, at, 4), span_number(root, at + 4, 4));
        at += 8 + (length / 4 + 1) * 4;
    }
    return (Span){0};
}

gboolean metadata_load(Metadata *metadata, Span file, GError **error)
{
    PeFile pe_file;
    if (!pe_file_open(&pe_file, file, error))
        return FALSE;
    Span root = pe_file.metadata;
    *metadata = (Metadata){find_stream(root, "#Strings"), find_stream(root, "#Blob"),
                           find_stream(root, "#GUID"), pe_file};
    Span tables = find_stream(root, "#~");
    Span strings = metadata->strings;
    return (span_number(root, 0, 4) == ROOT_MAGIC && strings.size &&
            strings.bytes[strings.size - 1] == '\0' &&
            lay_out_tables(metadata, tables.size ? tables : find_stream(root, "#-"))) ||
           fail(error, "byte %td: the assembly's metadata is damaged", root.bytes - file.bytes);
}

guint32 metadata_number(const Metadata *metadata, MetadataColumn column, guint32 row)
{
    const guint8 *offsets = metadata->tables[column >> 4].offsets;
    guint place = column & 15;
    return span_number(metadata->tables[column >> 4].bytes,
                       (guint64)(row - 1) * offsets[METADATA_MOST_COLUMNS] + offsets[place],
                       (guint)(offsets[place + 1] - offsets[place]));
}

const char *metadata_text(const Metadata *metadata, MetadataColumn column, guint32 row)
{
    Span text = span_from(metadata->strings, metadata_number(metadata, column, row));
    return text.size ? (const char *)text.bytes : "";
}

Span metadata_blob(const Metadata *metadata, MetadataColumn column, guint32 row)
{
    Span blob = span_from(metadata->blobs, metadata_number(metadata, column, row));
    guint32 size;
    return metadata_take_number(&blob, &size) ? span_part(blob, 0, size) : (Span){0};
}

Span metadata_guid(const Metadata *metadata, MetadataColumn column, guint32 row)
{
    return span_part(metadata->guids, (guint64)(metadata_number(metadata, column, row) - 1) * 16,
                     16);
}

Span metadata_code(const Metadata *metadata, guint32 row)
{
    Span body = pe_file_from(&metadata->file, metadata_number(metadata, METHOD_ADDRESS, row));
    guint32 first = span_number(body, 0, 1);
    return (first & 3) == TINY_METHOD_HEADER
               ? span_part(body, 1, first >> 2)
               : span_part(body, 4 * (span_number(body, 1, 1) >> 4), span_number(body, 4, 4));
}

gboolean metadata_take_number(Span *span, guint32 *number)
{
    guint32 first = span_number(*span, 0, 1);
    gsize size = first < 0x80 ? 1 : first < 0xc0 ? 2 : 4;
    *number = 0;
    if (span->size < size || first >= 0xe0)
        return FALSE;
    *number = size == 1 ? first : first & 0x3f;
    for (gsize i = 1; i < size; i++)
        *number = *number << 8 | span->bytes[i];
    *span = span_from(*span, size);
    return TRUE;
}
