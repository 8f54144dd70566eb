/* HotSpot's code cache, which has all the code that it generates. All but the first are for a job
 * of peek_try. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    BLOB_NONE,
    BLOB_INTERPRETER,
    BLOB_COMPILED, /* a Java method, with those inlined into it */
    BLOB_WRAPPER,  /* the way into a native method */
    BLOB_STUB,     /* anything else */
} BlobKind;

/* A piece of code. Of the interpreter, only the kind is filled in. */
typedef struct {
    BlobKind kind;
    uintptr_t header;
    uintptr_t code;
    uintptr_t end;
    size_t frame_size; /* with the return address; 0 if it has no frame of a fixed size */
} Blob;

/* Once the layout is known. False if the cache is not as expected. */
bool code_begin(void);

bool code_contains(uintptr_t address);
Blob code_find(uintptr_t address);
Blob code_find_by_header(uintptr_t header);
/* An address in the interpreter. */
uintptr_t code_interpreter(void);
/* Where every call from C++ into Java returns to. */
uintptr_t code_call_stub_return(void);

bool blob_name_starts_with(const Blob *blob, const char *start);
/* Whether the address comes before the code that builds the frame has ended. */
bool blob_is_in_prolog(const Blob *blob, uintptr_t address);
/* Of a compiled method or a wrapper. */
uintptr_t blob_method(const Blob *blob);
/* A frame that is to be deoptimised has had its return address swapped. Gives the true one. */
uintptr_t blob_original_pc(const Blob *blob, uintptr_t pc, uintptr_t sp);
