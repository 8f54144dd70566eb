/* Reads the signatures of ECMA-335 (II.23.2), and spells them as Mono does. It knows no runtime. */
#pragma once

#include "agent/coreclr/names/text.h"
#include "format/bytes.h"

enum {
    MOST_GENERIC_ARGUMENTS = 64
};

/* The spellings that stand for generic parameters. One that is not here is spelled `?`. */
typedef struct {
    Text words[MOST_GENERIC_ARGUMENTS];
    size_t count;
} GenericWords;

typedef struct {
    /* Adds the name of a TypeDef or a TypeRef, as Name.Space.Outer/Inner. */
    void (*add_type_name)(void *module, uint32_t token, Text *out);
    void *module;
    GenericWords of_type;
    GenericWords of_method;
} SignatureScope;

/* Adds a method's return type to `result`, and `(int,string)` to `parameters`. A malformed
 * signature is spelled as far as it goes. */
void signature_spell_method(ByteCursor signature, const SignatureScope *scope, Text *result,
                            Text *parameters);
/* If `text` has, from `start` on, the full name of a built-in type, puts Mono's word in its place.
 */
void signature_shorten_name(Text *text, size_t start);
/* Adds [] or [,]. */
void signature_add_rank(Text *text, uint32_t rank);

/* The bytes of a method's return type, with no modifiers before them: none if it is void. The
 * cursor is malformed if the signature is. */
ByteCursor signature_return_type(ByteCursor signature);
/* The signature of locals that are `locals`, which may be empty, and then one of `type`. `index`
 * gets its number. Returns an empty cursor if it cannot be made; else free() its start. */
ByteCursor signature_add_local(ByteCursor locals, ByteCursor type, uint16_t *index);
