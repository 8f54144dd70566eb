/* Finds assemblies by their names, in the files and folders that the user gave. */
#pragma once

#include "read/assembly.h"

typedef struct AssemblySet AssemblySet;

AssemblySet *assembly_set_new(void);
void assembly_set_free(AssemblySet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssemblySet, assembly_set_free)

/* An assembly, or a folder with its subfolders down to the third level. `paths` may be NULL. */
gboolean assembly_set_add(AssemblySet *set, char *const *paths, GError **error);
/* Just what is in the folder itself, which need not exist. */
void assembly_set_add_flat(AssemblySet *set, const char *folder);

/* The least deep with that name, and of those the first added. NULL if there is none,
 * with an error only if a file of that name is damaged. */
Assembly *assembly_set_find(AssemblySet *set, const char *name, GError **error);
