#include "runtime/mono/warm/notes.h"

#include "base/error.h"
#include "format/bytes.h"
#include "runtime/mono/warm/plan.h"

#include <string.h>

/* The compiler tells instances with one symbol apart by a number at its end. They share a note. */
static char *shared_key(const char *key)
{
    size_t length = strlen(key);
    while (*key != '#' && length > 0 && g_ascii_isdigit(key[length - 1]))
        length--;
    return g_strndup(key, length);
}

static void add_method(Notes *notes, char *key, const WarmNote *note)
{
    g_autofree char *whole = key;
    g_autofree char *shared = shared_key(whole);
    MethodNote *method = g_hash_table_lookup(notes->methods, shared);
    if (!method)
        g_hash_table_insert(notes->methods, g_steal_pointer(&shared),
                            method = g_new0(MethodNote, 1));
    method->needs |= note->needs;
    method->needs_jit |= note->kind == WARM_NOTE_JIT_ONLY;
}

static void add_note(Notes *notes, const WarmNote *note, const char *text)
{
    if (note->kind == WARM_NOTE_ASSEMBLY && note->text_size > WARM_MVID_SIZE) {
        g_ptr_array_add(notes->mvids, g_strndup(text, WARM_MVID_SIZE - 1));
        g_ptr_array_add(notes->paths,
                        g_strndup(text + WARM_MVID_SIZE, note->text_size - WARM_MVID_SIZE));
    } else if (note->kind == WARM_NOTE_CLASS) {
        g_array_append_vals(notes->classes, &(WarmGate){note->needs, note->row - 1}, 1);
    } else {
        add_method(notes, block_key_of_instance(text, note->text_size), note);
        add_method(notes, block_key_of_row(note->row), note);
    }
}

gboolean notes_parse(Notes *notes, const char *bytes, gsize size, GError **error)
{
    *notes = (Notes){
        .methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .classes = g_array_new(FALSE, FALSE, sizeof(WarmGate)),
        .mvids = g_ptr_array_new_with_free_func(g_free),
        .paths = g_ptr_array_new_with_free_func(g_free),
    };
    ByteCursor in = bytes_of(bytes, size);
    for (WarmNote note; bytes_left(in) >= sizeof note;) {
        memcpy(&note, take_bytes(&in, sizeof note).next, sizeof note);
        if (note.kind == WARM_NOTE_END)
            return TRUE;
        ByteCursor text = take_bytes(&in, note.text_size);
        if (!text.malformed)
            add_note(notes, &note, (const char *)text.next);
    }
    return fail(error, "Mono's compiler did not let warm check the methods that it compiled; this "
                       "version of Mono may be unsupported");
}

MethodNote notes_find(const Notes *notes, const char *key)
{
    g_autofree char *shared = shared_key(key);
    const MethodNote *method = g_hash_table_lookup(notes->methods, shared);
    return method ? *method : (MethodNote){.needs_jit = TRUE};
}

void notes_clear(Notes *notes)
{
    g_clear_pointer(&notes->methods, g_hash_table_unref);
    g_clear_pointer(&notes->classes, g_array_unref);
    g_clear_pointer(&notes->mvids, g_ptr_array_unref);
    g_clear_pointer(&notes->paths, g_ptr_array_unref);
}
