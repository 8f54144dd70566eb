#include "format/identity.h"

#include <string.h>

Parameters signature_parameters(const char *signature)
{
    /* From the end, because a return type can have parentheses of its own. */
    size_t at = strlen(signature);
    int32_t commas = 0;
    for (int depth = 0; at > 0;) {
        char character = signature[--at];
        depth += (character == ')' || character == ']') - (character == '(' || character == '[');
        if (depth <= 0)
            break;
        /* A comma between generic arguments has a space after it, and one between parameters does
         * not. Angle brackets cannot be counted instead, since the names that compilers make up
         * have them too. */
        commas += depth == 1 && character == ',' && signature[at + 1] != ' ';
    }
    return (Parameters){signature + at, strlen(signature + at) > 2 ? commas + 1 : 0};
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

MethodOrigin method_origin_of(const char *full_name)
{
    if (!starts_with(full_name, "(wrapper "))
        return METHOD_MANAGED;
    if (starts_with(full_name, "(wrapper dynamic-method)"))
        return METHOD_DYNAMIC;
    if (starts_with(full_name, "(wrapper managed-to-native)") &&
        !strstr(full_name, ":__icall_wrapper_"))
        return METHOD_NATIVE;
    return METHOD_STUB;
}
