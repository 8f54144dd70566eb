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

/* Looks among the assemblies of that name that lie least deep, since a copy further down, as in
 * obj/, is likely to be old. Returns the one with that MVID, or else the first. If there is none it
 * returns NULL, with an error only if a file of that name is damaged. */
Assembly *assembly_set_find(AssemblySet *set, const ImageIdentity *wanted, GError **error);
/* The same, but one with that MVID is taken from any depth. */
Assembly *assembly_set_find_build(AssemblySet *set, const ImageIdentity *wanted, GError **error);
/* Returns the least deep builds of each assembly, as Assembly *, in order of name. */
GPtrArray *assembly_set_list(AssemblySet *set);
