/* Resolves tokens and names in an assembly file. It needs no runtime, and runs no code. */
#pragma once

#include "format/identity.h"

#include <glib.h>

typedef struct Assembly Assembly;

enum {
    METHOD_TOKEN_BASE = 0x06000000
};

Assembly *assembly_open(const char *path, GError **error);
void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

/* Identities live as long as their assembly. */
const ImageIdentity *assembly_identity(const Assembly *assembly);
gboolean assembly_references(const Assembly *assembly, const char *name);
guint32 assembly_method_count(const Assembly *assembly);
/* The definition, with no generic arguments. NULL if there is no such method, or it is damaged. */
const MethodIdentity *assembly_method(Assembly *assembly, guint32 token);

/* These go by names alone, so they find a thing in another build of its assembly too. */
gboolean assembly_has_type(Assembly *assembly, const TypeIdentity *type);
gboolean assembly_has_value_type(Assembly *assembly, const TypeIdentity *type);
/* The token of its definition, or 0. */
guint32 assembly_find_method(Assembly *assembly, const MethodIdentity *method);
