/* What each method of a `warm` image waits for before it may be used. The loader's half in Mono's
 * compiler works that out and writes notes; the tool turns those into a table in the image; and the
 * loader reads the table as the program runs. */
#pragma once

#include <stdint.h>

/* A set of assemblies, as bits. The last bit stands for all from that number on. */
typedef uint64_t WarmNeeds;

enum {
    WARM_LAST_NEED = 63,
    WARM_MVID_SIZE = 40, /* as text, with zeros after it */
    WARM_IMAGE_ID_SIZE = 16,
};

/* Words after the colon of --profile, for the compiler. */
#define WARM_TASK_SPAN "span"                     /* see compiler_domain.h */
#define WARM_TASK_NOTES "notes"                   /* which is also the name of the file */
#define WARM_COMPILED_VARIABLE "JITWICK_COMPILED" /* the path of the assembly */

/* The file is these records, as they lie in memory, each followed by its text. */
typedef enum {
    WARM_NOTE_ASSEMBLY, /* the next bit; the text is its MVID, and its path at WARM_MVID_SIZE */
    WARM_NOTE_METHOD,   /* the text is its full name; `row` is 0 if it has none in this assembly */
    WARM_NOTE_JIT_ONLY, /* the same, for a method that precompiled code would change */
    WARM_NOTE_CLASS,
    WARM_NOTE_END,
} WarmNoteKind;

typedef struct {
    WarmNeeds needs;
    uint32_t kind;
    uint32_t row;
    uint64_t text_size;
} WarmNote;

#define WARM_GATES_SYMBOL "jitwick_gates"

typedef struct {
    WarmNeeds needs;
    uint32_t index;  /* of the method in the image, or of the class in its assembly; from 0 */
    uint32_t offset; /* of a method, from the start of the code */
} WarmGate;

/* It is followed by the gates of all methods in order of address, by those of the classes that need
 * something, and by the assemblies' MVIDs. */
typedef struct {
    uint8_t image_id[WARM_IMAGE_ID_SIZE]; /* Mono's "aotid" */
    uint32_t methods;
    uint32_t classes;
    uint32_t assemblies;
    uint32_t is_gated;  /* else there were no notes, and Mono is given the image as it is */
    uint64_t no_layout; /* all ones, which Mono reads as a class that the image knows nothing of */
    /* Parts of the image that its header points to. */
    const uint8_t *blob;
    const void *method_addresses;
    const uint32_t *class_offsets;
    const uint32_t *instance_table;
} WarmGates;
