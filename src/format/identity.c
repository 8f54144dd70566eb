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
        /* Generic arguments have a space after each comma. Their brackets are no guide: the
         * names that compilers make up have those too. */
        commas += depth == 1 && character == ',' && signature[at + 1] != ' ';
    }
    return (Parameters){signature + at, strlen(signature + at) > 2 ? commas + 1 : 0};
}
