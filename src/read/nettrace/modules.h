/* The assemblies of one .NET process. Events leave out the types around a nested one and the class
 * of a static field; the files tell, if they are still where they ran from. */
#pragma once

#include "clr/assembly.h"
#include "read/nettrace/fields.h"

typedef struct ClrModules ClrModules;

ClrModules *clr_modules_new(void);
void clr_modules_free(ClrModules *modules);
/* All are learned before anything is asked. */
void clr_modules_learn(ClrModules *modules, ByteCursor *payload);

/* "" if there is no such module. */
const char *clr_modules_path(const ClrModules *modules, guint64 module);
/* Each is NULL unless the definition with this token has this name. */
Assembly *clr_modules_assembly(ClrModules *modules, guint64 module, guint32 token,
                               const char *name);
const MethodIdentity *clr_modules_method(ClrModules *modules, guint64 module, guint32 token,
                                         const char *name);
const TypeIdentity *clr_modules_type(ClrModules *modules, guint64 module, guint32 token,
                                     const char *name);
/* Each is NULL unless every assembly can be read, and just one type in them fits. */
const TypeIdentity *clr_modules_only_type(ClrModules *modules, const char *name);
const TypeIdentity *clr_modules_only_owner(ClrModules *modules, const char *static_field);
