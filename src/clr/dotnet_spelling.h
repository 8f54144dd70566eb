/* Turns the names in .NET's events into Mono's, so that runs on the two can be compared. */
#pragma once

#include <glib.h>

typedef struct {
    const char *type;      /* Shop.Cart+Line`1[System.Int32] */
    const char *name;      /* Add */
    const char *signature; /* instance void  (int32,class System.String,!0) */
    char **arguments;      /* the method's generic ones, named as `type` is; NULL if unknown */
    const char *declared;  /* its definition's signature, in Mono's spelling; NULL if unknown */
} DotnetMethod;

/* As an object's type: Shop.Cart.Line<System.Int32> */
char *dotnet_spell_type(const char *name);
/* Spells a method as Shop.Cart/Line`1<int>:Add (int,string,int). .NET's signatures name a nested
 * type without the types around it, and `declared` supplies those. `may_lack_outer_types` is set if
 * this signature has a name that could be of a nested type. */
char *dotnet_spell_method(const DotnetMethod *method, gboolean *may_lack_outer_types);
