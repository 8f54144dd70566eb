#include "agent/core/modules.h"

#include "agent/core/names.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_BUILD_ID = 32
};

static int find_segment(struct dl_phdr_info *library, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    }
    return 0;
}

bool modules_contain(const void *address)
{
    return dl_iterate_phdr(find_segment, (void *)address) != 0;
}

static void find_build_id(const char *notes, size_t size, char *hexadecimal)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = at + sizeof *note + ((note->n_namesz + 3) & ~3U);
        at = content + ((note->n_descsz + 3) & ~3U);
        if (note->n_type != NT_GNU_BUILD_ID || note->n_descsz > LONGEST_BUILD_ID || at > size)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++)
            snprintf(hexadecimal + 2 * i, 3, "%02x", (unsigned char)notes[content + i]);
    }
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    char build_id[2 * LONGEST_BUILD_ID + 1] = "";
    uintptr_t start = UINTPTR_MAX;
    uintptr_t end = 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t address = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            find_build_id((const char *)address, segment->p_memsz, build_id);
        if (segment->p_type == PT_LOAD) {
            start = address < start ? address : start;
            end = address + segment->p_memsz;
        }
    }
    const char *name = *library->dlpi_name ? library->dlpi_name : "/proc/self/exe";
    char path[PATH_MAX];
    Field fields[] = {
        field_number(0),      field_text(realpath(name, path) ? path : name),
        field_text(build_id), field_number(library->dlpi_addr),
        field_number(start),  field_number(end),
    };
    names_intern(RECORD_MODULE, fields, FIELD_COUNT(fields));
    return 0;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = library->dlpi_adds;
    return 1;
}

void modules_note_new(void)
{
    static _Atomic uint64_t noted_loads;
    uint64_t loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads != noted_loads && atomic_exchange(&noted_loads, loads) != loads)
        dl_iterate_phdr(note_library, NULL);
}
