/* Spells a method's signature blob (ECMA-335 II.23.2) as Mono's mono_signature_full_name does. */
#pragma once

#include "clr/metadata.h"

typedef struct {
    const Metadata *metadata;
    char *const *definitions; /* the full names of its types, by row */
    /* What to write for generic parameters; each ends with NULL. */
    char *const *type_arguments;
    char *const *method_arguments;
    const char
        *open_type; /* the method's type, if its parameters stand for themselves; else NULL */
} SignatureContext;

typedef struct {
    guint32 generic_parameters;
    guint32 parameters;
} SignatureCounts;

enum {
    /* Of types within types, by nesting or as arguments. */
    METADATA_MOST_NESTING = 128
};

SignatureCounts signature_counts(ByteCursor blob);
/* NULL if it is damaged, or past a limit. */
char *signature_spell(const SignatureContext *context, ByteCursor blob);
/* Appends the type that a TypeDefOrRef index stands for. */
gboolean signature_append_type(const SignatureContext *context, guint32 index, GString *text);
