/* Spells the runtime's types and methods as clr/dotnet_spelling.c does those in EventPipe's events,
 * so that recordings by either can be compared. */
#pragma once

#include "agent/coreclr/names/metadata.h"
#include "format/trace/records.h"

enum {
    /* Generic recursion can nest types without end; deeper ones are taken as unknown. */
    MOST_TYPE_NESTING = 32
};

typedef struct {
    ClrClass classes[MOST_GENERIC_ARGUMENTS];
    uint32_t count;
} ClassArguments;

typedef struct {
    TypeShape shape;
    ClrClass element;
    uint32_t rank;
    /* The rest is for a named type. */
    ClrModule module;
    Metadata *metadata;
    uint32_t token;
    ClassArguments arguments;
} ClassFacts;

/* All zero at first. */
typedef struct {
    Text full_name; /* Shop.Cart/Line`1<int>:Add (int,string) */
    Text name;      /* Add */
    Text signature; /* void(int,string) */
    uint32_t type;  /* its token */
    MethodOrigin origin;
} MethodSpelling;

/* False if the runtime will not say, as for a pointer. */
bool class_facts(ClrClass class, ClassFacts *facts);

/* As an object's type: Shop.Cart.Line<System.Int32> */
void spell_class(const ClassFacts *facts, Text *out);
/* Generic parameters for which `arguments` has nothing keep their own names, as in
 * List`1<T>:Add (T). Both lists may be NULL, and then this is as safe as `metadata` is. */
bool spell_method(Metadata *metadata, uint32_t token, const ClassArguments *of_type,
                  const ClassArguments *of_method, MethodSpelling *out);
/* A dynamic method or a stub, which has no definition. `module` gets the one that it belongs to. */
bool spell_dynamic_method(ClrFunction function, ClrModule *module, MethodSpelling *out);
void method_spelling_free(MethodSpelling *spelling);

/* Splits Name.Space.Outer/Inner in place, and returns Outer/Inner. */
const char *split_type_name(Text *name, const char **name_space);
