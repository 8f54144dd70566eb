#include "agent/jvmti/hotspot/code.h"

#include "agent/jvmti/hotspot/layout.h"
#include "agent/jvmti/hotspot/peek.h"
#include "agent/jvmti/vm.h"

enum {
    MOST_HEAPS = 8,
    FREE_SEGMENT = 0xff,
};

/* A heap grows, and never moves or shrinks. Its map has a byte for each segment, which says how far
 * back to hop towards the start of that block. */
typedef struct {
    uintptr_t low;
    const volatile uintptr_t *high;
    uintptr_t segment_map;
    int segment_shift;
} Heap;

static Heap heaps[MOST_HEAPS];
static size_t heap_count;
static uintptr_t interpreter_start;
static size_t interpreter_size;
static uintptr_t call_stub_return;

#define FIELD(Type, object, field) (*(Type *)((const char *)(object) + (field).offset))

static Heap learn_heap(const char *heap)
{
    const char *memory = heap + layout.code_cache.memory.offset;
    const char *map = heap + layout.code_cache.segment_map.offset;
    return (Heap){.low = FIELD(uintptr_t, memory, layout.code_cache.low),
                  .high = &FIELD(uintptr_t, memory, layout.code_cache.high),
                  .segment_map = FIELD(uintptr_t, map, layout.code_cache.low),
                  .segment_shift = FIELD(int, heap, layout.code_cache.segment_shift)};
}

bool code_begin(void)
{
    /* Java 8 has one heap, and later versions a list of them. */
    char *const *found = layout.code_cache.heaps.address;
    size_t count = 1;
    if (vm.java_version > 8) {
        count = (size_t)FIELD(int, *found, layout.code_cache.count);
        found = FIELD(char **, *found, layout.code_cache.items);
    }
    if (count > MOST_HEAPS)
        return false;
    for (size_t i = 0; i < count; i++)
        heaps[i] = learn_heap(found[i]);
    heap_count = count;
    const char *queue = *(char *const *)layout.interpreter.queue.address;
    interpreter_start = FIELD(uintptr_t, queue, layout.interpreter.start);
    interpreter_size = (size_t)FIELD(int, queue, layout.interpreter.size);
    call_stub_return = *(const uintptr_t *)layout.call_stub.return_address.address;
    return code_contains(interpreter_start) && code_contains(call_stub_return);
}

static const Heap *heap_of(uintptr_t address)
{
    for (const Heap *heap = heaps; heap < heaps + heap_count; heap++) {
        if (address >= heap->low && address < *heap->high)
            return heap;
    }
    return NULL;
}

bool code_contains(uintptr_t address)
{
    return heap_of(address) != NULL;
}

uintptr_t code_interpreter(void)
{
    return interpreter_start;
}

uintptr_t code_call_stub_return(void)
{
    return call_stub_return;
}

static uintptr_t find_header(uintptr_t address)
{
    const Heap *heap = heap_of(address);
    if (!heap)
        return 0;
    size_t segment = (address - heap->low) >> heap->segment_shift;
    for (size_t hop; (hop = peek_byte(heap->segment_map + segment)) != 0; segment -= hop) {
        if (hop == FREE_SEGMENT || hop > segment)
            return 0;
    }
    uintptr_t block = heap->low + (segment << heap->segment_shift);
    bool is_used = peek_byte(block + layout.code_cache.is_used.offset);
    return is_used ? block + layout.code_cache.block_header_size : 0;
}

/* Some versions have a pointer where others have an offset from the header. */
static uintptr_t address_in(uintptr_t header, const VmField *field)
{
    return peek_field(header, field) + (field->size == sizeof header ? 0 : header);
}

bool blob_name_starts_with(const Blob *blob, const char *start)
{
    uintptr_t name = peek_word(blob->header + layout.blob.name.offset);
    while (*start && peek_byte(name++) == (uint8_t)*start)
        start++;
    return !*start;
}

static BlobKind kind_of(const Blob *blob)
{
    /* A stub is called nmethod_entry_barrier. */
    if (blob_name_starts_with(blob, "nmethod"))
        return blob_name_starts_with(blob, "nmethod_") ? BLOB_STUB : BLOB_COMPILED;
    return blob_name_starts_with(blob, "native nmethod") ? BLOB_WRAPPER : BLOB_STUB;
}

Blob code_find_by_header(uintptr_t header)
{
    intptr_t words = (intptr_t)peek_field(header, &layout.blob.frame_words);
    Blob blob = {.header = header,
                 .code = address_in(header, &layout.blob.code),
                 .end = header + peek_field(header, &layout.blob.size),
                 .frame_size = words > 0 ? (size_t)words * sizeof header : 0};
    blob.kind = kind_of(&blob);
    return blob;
}

Blob code_find(uintptr_t address)
{
    if (address - interpreter_start < interpreter_size)
        return (Blob){.kind = BLOB_INTERPRETER};
    uintptr_t header = find_header(address);
    Blob blob = header ? code_find_by_header(header) : (Blob){.kind = BLOB_NONE};
    return address >= blob.code && address <= blob.end ? blob : (Blob){.kind = BLOB_NONE};
}

bool blob_is_in_prolog(const Blob *blob, uintptr_t address)
{
    /* It is -1, in either width, if the frame is never called complete. */
    uintptr_t complete = peek_field(blob->header, &layout.blob.frame_complete);
    return (int16_t)complete != -1 && address < blob->code + complete;
}

uintptr_t blob_method(const Blob *blob)
{
    return peek_word(blob->header + layout.nmethod.method.offset);
}

uintptr_t blob_original_pc(const Blob *blob, uintptr_t pc, uintptr_t sp)
{
    bool is_swapped = pc == address_in(blob->header, &layout.nmethod.deopt_handler) ||
                      pc == address_in(blob->header, &layout.nmethod.deopt_method_handle_handler);
    return is_swapped ? peek_word(sp + peek_field(blob->header, &layout.nmethod.original_pc)) : pc;
}
