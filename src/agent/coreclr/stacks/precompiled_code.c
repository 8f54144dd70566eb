#include "agent/coreclr/stacks/precompiled_code.h"

#include "agent/core/os/descriptor.h"
#include "agent/coreclr/names/module_flags.h"
#include "agent/coreclr/pe_image.h"
#include "agent/coreclr/stacks/peek.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    AT_EXPORTED_ADDRESSES = 28, /* in the directory of exports */
    AT_NATIVE_HEADER = 64,      /* in the CLR header */

    READY_TO_RUN_MAGIC = 0x525452,
    AT_FLAGS = 8,
    AT_SECTION_COUNT = 12,
    AT_SECTIONS = 16,
    IS_PART_OF_COMPOSITE = 0x20,
    SECTION_CODE_ENTRIES = 102,
    SECTION_HANDLERS = 104,
    SECTION_OWNER_NAME = 116,
    CLAUSE_HAS_FILTER = 1,
};

/* Sorted by method. The clauses of one end where those of the next begin. */
typedef struct {
    uint32_t method_begin;
    uint32_t clauses;
} HandlerEntry;

typedef struct {
    uint32_t flags;
    uint32_t try_begin;
    uint32_t try_end;
    uint32_t handler_begin;
    uint32_t handler_end;
    uint32_t filter_begin;
} Clause;

/* The runtime runs no precompiled code that it could unload, so an image stays for good. */
typedef struct Image {
    uintptr_t base;
    uint32_t size;
    const CodeEntry *entries;
    size_t entry_count;
    const HandlerEntry *handlers;
    size_t handler_count;
    const struct Image *next;
} Image;

static const Image *_Atomic images;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* 0 if it cannot be read. */
static uint32_t number_at(uintptr_t address)
{
    uint32_t number;
    return peek(address, &number, sizeof number) ? number : 0;
}

static const Image *image_at(uintptr_t address)
{
    const Image *image = images;
    while (image && address - image->base >= image->size)
        image = image->next;
    return image;
}

typedef struct {
    uint32_t type;
    uint32_t start;
    uint32_t size;
} Section;

static Section find_section(uintptr_t header, uint32_t type)
{
    Section sections[48];
    size_t count = peek_some(header + AT_SECTIONS, sections, sizeof sections) / sizeof *sections;
    for (size_t i = 0, listed = number_at(header + AT_SECTION_COUNT); i < count && i < listed;
         i++) {
        if (sections[i].type == type)
            return sections[i];
    }
    return (Section){0};
}

static PeImage pe_image_at(uintptr_t base)
{
    return (PeImage){.base = base, .number_at = number_at};
}

static bool add_image(uintptr_t base, uintptr_t header)
{
    if (number_at(header) != READY_TO_RUN_MAGIC)
        return false;
    Section entries = find_section(header, SECTION_CODE_ENTRIES);
    Section handlers = find_section(header, SECTION_HANDLERS);
    Image *image = entries.size && !image_at(base) ? malloc(sizeof *image) : NULL;
    if (!image)
        return false;
    PeImage pe = pe_image_at(base);
    *image = (Image){.base = base,
                     .size = pe_size(&pe),
                     .entries = (const CodeEntry *)(base + entries.start),
                     .entry_count = entries.size / sizeof(CodeEntry),
                     .handlers = (const HandlerEntry *)(base + handlers.start),
                     .handler_count = handlers.size / sizeof(HandlerEntry),
                     .next = images};
    images = image;
    return true;
}

/* A composite image exports only its header. Inside a single-file program it may start anywhere in
 * the first page of its mapping. A flat copy of it is not followed by executable pages. */
static void add_composite_in(uintptr_t mapping)
{
    uint16_t page[2048];
    size_t count = peek_some(mapping, page, sizeof page) / sizeof *page;
    for (size_t i = 0; i < count; i += 8) {
        PeImage pe = pe_image_at(mapping + i * sizeof *page);
        uintptr_t exports = page[i] == PE_FIRST_BYTES ? pe_directory(&pe, PE_EXPORTS) : 0;
        if (exports)
            add_image(pe.base, pe_follow(&pe, pe_follow(&pe, exports + AT_EXPORTED_ADDRESSES)));
    }
}

/* The code of several assemblies can be in one image, which is no module. */
static void add_composites(void)
{
    descriptors_fill_standard();
    FILE *maps = fopen("/proc/self/maps", "re");
    descriptors_free_standard();
    char *line = NULL;
    for (size_t size = 0; maps && getline(&line, &size, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16);
        if (strstr(rest, " r--p ") && strchr(rest, '/') && !image_at(start))
            add_composite_in(start);
    }
    free(line);
    if (maps)
        (void)fclose(maps);
}

static void add_owner(uintptr_t base, uintptr_t header)
{
    static char last_owner[256];
    char owner[sizeof last_owner] = "";
    peek_some(base + find_section(header, SECTION_OWNER_NAME).start, owner, sizeof owner - 1);
    if (strcmp(owner, last_owner) != 0)
        add_composites();
    memcpy(last_owner, owner, sizeof owner);
}

void precompiled_code_add(ClrModule module)
{
    const uint8_t *image = NULL;
    uint32_t flags = 0;
    if (!module_image(module, &image, &flags) || (flags & (MODULE_IS_COLLECTIBLE | MODULE_IS_FLAT)))
        return;
    PeImage pe = pe_image_at((uintptr_t)image);
    uintptr_t clr_header = pe_directory(&pe, PE_CLR_HEADER);
    uintptr_t header = clr_header ? pe_follow(&pe, clr_header + AT_NATIVE_HEADER) : 0;
    if (!header)
        return;
    pthread_mutex_lock(&adding);
    if (!add_image(pe.base, header) && number_at(header) == READY_TO_RUN_MAGIC &&
        (number_at(header + AT_FLAGS) & IS_PART_OF_COMPOSITE))
        add_owner(pe.base, header);
    pthread_mutex_unlock(&adding);
}

/* In a table whose rows start with their place: the last row that is at `offset` or before. */
static const void *row_at(const void *table, size_t count, size_t row_size, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)((const char *)table + middle * row_size) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (const char *)table + (low - 1) * row_size : NULL;
}

static const CodeEntry *entry_at(const Image *image, uint32_t offset)
{
    const CodeEntry *entry = row_at(image->entries, image->entry_count, sizeof *entry, offset);
    return entry && offset < entry->end ? entry : NULL;
}

/* Only the clauses of a method show that the entries after its own are its funclets. */
static const CodeEntry *body_of(const Image *image, const CodeEntry *entry)
{
    const HandlerEntry *row =
        row_at(image->handlers, image->handler_count, sizeof *row, entry->begin);
    if (!row || row + 1 == image->handlers + image->handler_count)
        return entry;
    uint32_t offset = entry->begin - row->method_begin;
    const Clause *end = (const Clause *)(image->base + row[1].clauses);
    for (const Clause *clause = (const Clause *)(image->base + row->clauses); clause < end;
         clause++) {
        if (offset == clause->handler_begin ||
            ((clause->flags & CLAUSE_HAS_FILTER) && offset == clause->filter_begin))
            return entry_at(image, row->method_begin);
    }
    return entry;
}

PrecompiledPlace precompiled_code_find(uintptr_t address, ManagedCode *code)
{
    const Image *image = image_at(address);
    if (!image)
        return PRECOMPILED_NOT;
    const CodeEntry *entry = entry_at(image, (uint32_t)(address - image->base));
    const CodeEntry *body = entry ? body_of(image, entry) : NULL;
    if (!body)
        return PRECOMPILED_OTHER;
    *code = (ManagedCode){.begin = image->base + entry->begin,
                          .end = image->base + entry->end,
                          .method_begin = image->base + body->begin,
                          .unwind_info = image->base + body->unwind_info,
                          .key = image->base + body->begin};
    return PRECOMPILED_METHOD;
}
