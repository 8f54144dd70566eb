/* Takes apart the names that Mono prints: the reverse of clr/mono_spelling.h. */
#pragma once

#include <glib.h>

/* A type or a method's name, as in Dictionary`2<string, List`1<int>>. */
typedef struct {
    char *definition;
    char **arguments; /* still spelled; up to a NULL */
} GenericName;

typedef struct {
    GenericName type;
    GenericName method;
    const char *parameters; /* with their parentheses; points into the text */
} MethodName;

GenericName generic_name_parse(const char *text, gsize length);
void generic_name_clear(GenericName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GenericName, generic_name_clear)

/* From Type<int>:Method<int> (int,string), into a zeroed `name`. */
gboolean method_name_parse(MethodName *name, const char *text);
void method_name_clear(MethodName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MethodName, method_name_clear)
