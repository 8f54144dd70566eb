/* The layouts are those of methodtable.h, field.h, dacenumerablehash.h and, before .NET 9,
 * appdomain.hpp in dotnet/runtime. A place that differs between builds is searched for, and is
 * known by its pointer back to its owner. */
#include "agent/coreclr/heap/generic_statics.h"

#include "agent/coreclr/heap/runtime_memory.h"
#include "agent/coreclr/heap/thread_blocks.h"
#include "agent/coreclr/names/module_flags.h"

enum {
    NEWEST_KNOWN_RUNTIME = 10,
    MODULE_WORDS = 256,
    TYPE_WORDS = 64,
    TYPE_HEAD_WORDS = 8,
    TYPE_AUXILIARY_WORD = 4,
    OLD_TYPE_HAS_GENERIC_STATICS = 0x4,
    DOMAIN_ASSEMBLY_WORDS = 16,
    MOST_BUCKETS = 1 << 22,
    LONGEST_CHAIN = 64,

    TOKEN_FIELD = 0x04000000,
    FIELD_ROW = 0xffffff,
    OLD_FIELD_SHORT_ROW = 0x1ffff,
    OLD_FIELD_HAS_LONG_ROW = 1 << 30,
    FIELD_IS_STATIC = 1 << 24,
    FIELD_IS_PER_THREAD = 1 << 25,
    FIELD_IS_IN_IMAGE = 1 << 26,
    FIELD_ELEMENT_SHIFT = 27,
    ELEMENT_VALUE_TYPE = 0x11,
    ELEMENT_CLASS = 0x12,
};

typedef struct {
    ClrClass owner;
    uint32_t row_and_flags;
    uint32_t offset_and_element;
} FieldDescription;

typedef struct {
    uintptr_t fields;
    uintptr_t references; /* the block of slots; 0 until it is made */
    uintptr_t number;     /* by which a thread finds its own block */
} TypeStatics;

/* DomainLocalModule, which has the statics of a module's generic types before .NET 9. */
typedef struct {
    uintptr_t domain_assembly;
    uintptr_t types; /* pairs of an entry, which starts with its block, and flags */
    uintptr_t type_count;
} ModuleStatics;

typedef struct {
    ClrModule module;
    uintptr_t heap;
    uintptr_t buckets;
    uint32_t old_bucket_count;
} HashTable;

typedef struct {
    ModuleStatics old_statics;
    uintptr_t old_module_number;
    void (*visit)(const GenericStatic *field);
} Search;

static TypeStatics statics_in_type(ClrClass class)
{
    struct {
        uint32_t thread_numbers[2]; /* only if it has thread statics; references come second */
        uintptr_t fields;
        uintptr_t references;
        uintptr_t others;
        ClrClass owner;
    } found;
    uintptr_t end = word_at(class + TYPE_AUXILIARY_WORD * sizeof(uintptr_t));
    if (!may_be_pointer(end) || !peek(end - sizeof found, &found, sizeof found) ||
        found.owner != class)
        return (TypeStatics){0};
    return (TypeStatics){found.fields, found.references & ~(uintptr_t)POINTER_FLAGS,
                         found.thread_numbers[1]};
}

/* After its virtual methods, a type has the address of its fields, and its number in the module. */
static TypeStatics statics_in_module(ClrClass class, const ModuleStatics *statics)
{
    uintptr_t words[TYPE_WORDS];
    size_t count = peek_some(class, words, sizeof words) / sizeof *words;
    for (size_t i = TYPE_HEAD_WORDS; i + 1 < count && (words[0] & OLD_TYPE_HAS_GENERIC_STATICS);
         i++) {
        if (words[i + 1] < statics->type_count && word_at(words[i]) == class)
            return (TypeStatics){
                words[i], word_at(word_at(statics->types + words[i + 1] * 2 * sizeof *words)),
                words[i + 1]};
    }
    return (TypeStatics){0};
}

static uint32_t token_of(const FieldDescription *field)
{
    bool is_long = has_statics_in_types() || (field->row_and_flags & OLD_FIELD_HAS_LONG_ROW);
    return TOKEN_FIELD | (field->row_and_flags & (is_long ? FIELD_ROW : OLD_FIELD_SHORT_ROW));
}

static void visit_type(const Search *search, ClrClass class)
{
    TypeStatics statics = has_statics_in_types() ? statics_in_type(class)
                                                 : statics_in_module(class, &search->old_statics);
    FieldDescription field;
    for (uintptr_t at = statics.fields;
         at && peek(at, &field, sizeof field) && field.owner == class &&
         (field.row_and_flags & FIELD_IS_STATIC);
         at += sizeof field) {
        uint32_t element = field.offset_and_element >> FIELD_ELEMENT_SHIFT;
        bool is_per_thread = field.row_and_flags & FIELD_IS_PER_THREAD;
        if ((is_per_thread || statics.references) && !(field.row_and_flags & FIELD_IS_IN_IMAGE) &&
            (element == ELEMENT_CLASS || element == ELEMENT_VALUE_TYPE))
            search->visit(&(GenericStatic){
                .class = class,
                .token = token_of(&field),
                .is_per_thread = is_per_thread,
                .offset = field.offset_and_element & ((1U << FIELD_ELEMENT_SHIFT) - 1),
                .block = is_per_thread ? statics.number : statics.references,
                .module_number = search->old_module_number});
    }
}

static void visit_chain(const Search *search, uintptr_t first)
{
    struct {
        uintptr_t value;
        uintptr_t next;
    } entry = {.next = first};
    for (int left = LONGEST_CHAIN;
         left > 0 && may_be_pointer(entry.next) && peek(entry.next, &entry, sizeof entry); left--)
        visit_type(search, entry.value & ~(uintptr_t)POINTER_FLAGS);
}

/* A module has such tables of methods and of names too, whose entries fail every test of a type. */
static void visit_table(const Search *search, const HashTable *table)
{
    /* From .NET 7 on the buckets follow their number, and a word or two more. */
    uintptr_t count =
        clr.major_version <= 6 ? table->old_bucket_count : word_at(table->buckets) + 3;
    uintptr_t some[512];
    for (size_t done = 0, got = 1; count <= MOST_BUCKETS && done < count && got; done += got) {
        got = peek_some(table->buckets + done * sizeof *some, some, sizeof some) / sizeof *some;
        for (size_t i = 0; i < got && done + i < count; i++)
            visit_chain(search, some[i]);
    }
}

static bool mentions(uintptr_t address, uintptr_t word)
{
    uintptr_t words[DOMAIN_ASSEMBLY_WORDS];
    size_t count = may_be_pointer(address) ? peek_some(address, words, sizeof words) : 0;
    for (size_t i = 0; i < count / sizeof *words; i++) {
        if (words[i] == word)
            return true;
    }
    return false;
}

/* The module's number comes right after the address of its statics. */
static void find_module_statics(Search *search, ClrModule module, const uintptr_t *words,
                                size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        ModuleStatics found;
        if (may_be_pointer(words[i]) && peek(words[i], &found, sizeof found) &&
            found.type_count - 1 < MOST_BUCKETS && may_be_pointer(found.types) &&
            mentions(found.domain_assembly, module)) {
            search->old_statics = found;
            search->old_module_number = words[i + 1];
            return;
        }
    }
}

void generic_statics_visit(ClrModule module, void (*visit)(const GenericStatic *field))
{
    const uint8_t *image;
    uint32_t flags;
    if (clr.major_version > NEWEST_KNOWN_RUNTIME || sizeof(void *) != 8 ||
        !module_image(module, &image, &flags) || (flags & MODULE_IS_COLLECTIBLE))
        return;
    uintptr_t words[MODULE_WORDS];
    size_t count = peek_some(module, words, sizeof words) / sizeof *words;
    Search search = {.visit = visit};
    if (!has_statics_in_types())
        find_module_statics(&search, module, words, count);
    for (size_t i = 0; i < count; i++) {
        HashTable table;
        if (may_be_pointer(words[i]) && peek(words[i], &table, sizeof table) &&
            table.module == module && may_be_pointer(table.buckets))
            visit_table(&search, &table);
    }
}

ClrObject generic_static_object(const GenericStatic *field, ClrThread thread)
{
    uintptr_t block = field->is_per_thread
                          ? thread_block_of(thread, field->module_number, field->block)
                          : field->block;
    return block ? word_at(block + field->offset) : 0;
}
