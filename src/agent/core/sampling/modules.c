#include "agent/core/sampling/modules.h"

#include "agent/core/keeper.h"
#include "agent/core/status.h"
#include "agent/core/trace/names.h"
#include "agent/core/unwind/libraries.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_BUILD_ID = 32,
    RECENT_SEGMENTS = 4,
    LOOK_INTERVAL_NS = 50000000,
};

typedef struct {
    uintptr_t start;
    size_t size;
} Segment;

static _Atomic uint64_t noted_changes;
static _Atomic uint64_t next_look_ns;
static atomic_bool is_look_wanted;

static int find_segment(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Segment *wanted = data;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[i];
        Segment segment = {library->dlpi_addr + header->p_vaddr, header->p_memsz};
        if (header->p_type == PT_LOAD && wanted->start - segment.start < segment.size) {
            *wanted = segment;
            return 1;
        }
    }
    return 0;
}

bool modules_contain(const void *address)
{
    /* Runtimes never unload precompiled code, and ask about the same few images again and again. */
    static _Thread_local Segment recent[RECENT_SEGMENTS];
    static _Thread_local size_t found;
    for (size_t i = 0; i < RECENT_SEGMENTS; i++) {
        if ((uintptr_t)address - recent[i].start < recent[i].size)
            return true;
    }
    Segment segment = {(uintptr_t)address};
    if (!dl_iterate_phdr(find_segment, &segment))
        return false;
    recent[found++ % RECENT_SEGMENTS] = segment;
    return true;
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

static void note_library(const struct dl_phdr_info *library)
{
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
}

static int note_each_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    note_library(library);
    return 0;
}

static int count_changes(struct dl_phdr_info *library, size_t size, void *changes)
{
    (void)size;
    *(uint64_t *)changes = library->dlpi_adds + library->dlpi_subs;
    return 1;
}

void modules_note_new(void)
{
    /* In a forked child, a thread that no longer exists may hold the locks. */
    if (!status_is_recording())
        return;
    uint64_t changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    uint64_t before = changes == noted_changes ? changes : atomic_exchange(&noted_changes, changes);
    if (before == changes)
        return;
    /* The unwinder remembers libraries from an earlier recording. */
    libraries_update(before ? note_library : NULL);
    if (!before)
        dl_iterate_phdr(note_each_library, NULL);
}

void modules_ask_for_look(uint64_t now_ns)
{
    if (now_ns < next_look_ns)
        return;
    next_look_ns = now_ns + LOOK_INTERVAL_NS;
    is_look_wanted = true;
    keeper_wake();
}

void modules_look_if_asked(void)
{
    if (atomic_exchange(&is_look_wanted, false))
        modules_note_new();
}

void modules_release(void)
{
    noted_changes = 0;
}
