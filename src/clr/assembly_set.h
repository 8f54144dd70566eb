/* Finds assemblies by their names, in the files and folders that the user gave. */
#pragma once

#include "clr/assembly.h"

typedef struct AssemblySet AssemblySet;

AssemblySet *assembly_set_new(void);
void assembly_set_free(AssemblySet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssemblySet, assembly_set_free)

/* An assembly, or a folder with its subfolders down to the third level. `paths` may be NULL. */
gboolean assembly_set_add(AssemblySet *set, char *const *paths, GError **error);
/* Just what is in the folder itself, which need not exist. */
void assembly_set_add_flat(AssemblySet *set, const char *folder);

/* Of the least deep with that name, the one with that MVID, or else the first: a copy further down,
 * as in obj/, is likely to be old. NULL if there is none, with an error only if a file of that name
 * is damaged. */
Assembly *assembly_set_find(AssemblySet *set, const ImageIdentity *wanted, GError **error);
/* The same, but one with that MVID is taken from any depth. */
Assembly *assembly_set_find_build(AssemblySet *set, const ImageIdentity *wanted, GError **error);
/* Of Assembly *: the least deep builds of each, in order of name. */
GPtrArray *assembly_set_list(AssemblySet *set);
