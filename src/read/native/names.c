#include "read/native/names.h"

#include "read/native/symbol_index.h"

typedef struct {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be used */
    GHashTable *methods; /* offset -> MethodId */
    GArray *index;       /* NULL with no module */
} Library;

struct NativeNames {
    Profile *profile;
    GHashTable *libraries; /* by build id and path */
};

static void free_library(void *data)
{
    Library *library = data;
    g_clear_pointer(&library->index, g_array_unref);
    dwfl_end(library->session);
    g_hash_table_unref(library->methods);
    g_free(library);
}

NativeNames *native_names_new(Profile *profile)
{
    NativeNames *names = g_new(NativeNames, 1);
    *names = (NativeNames){profile,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_library)};
    return names;
}

void native_names_free(NativeNames *names)
{
    g_hash_table_unref(names->libraries);
    g_free(names);
}

static gboolean has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bits;
    int size = dwfl_module_build_id(module, &bits, &(GElf_Addr){0});
    g_autoptr(GString) actual = g_string_new(NULL);
    for (int i = 0; i < size; i++)
        g_string_append_printf(actual, "%02x", bits[i]);
    return !*expected || g_str_equal(actual->str, expected);
}

static Library *open_library(Profile *profile, const NativeModule *wanted)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    Library *library = g_new(Library, 1);
    *library = (Library){dwfl_begin(&callbacks), NULL, g_hash_table_new(NULL, NULL)};
    /* The kernel's own library has a name and no file. */
    if (!g_path_is_absolute(wanted->path))
        return library;
    if (g_file_test(wanted->path, G_FILE_TEST_IS_REGULAR))
        library->module = dwfl_report_elf(library->session, "", wanted->path, -1, 0, true);
    dwfl_report_end(library->session, NULL, NULL);
    if (!library->module || !has_build_id(library->module, wanted->build_id)) {
        library->module = NULL;
        profile_remark(
            profile, REMARK_WARNING, EVENT_SAMPLES,
            "%s is missing here or is not the file that ran, so its functions have no names",
            wanted->path);
    } else {
        library->index = symbol_index_new(library->module);
    }
    return library;
}

/* From libstdc++, whose header is not for C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

MethodId native_names_find(NativeNames *names, const NativeModule *module, guint64 address)
{
    g_autofree char *key = g_strconcat(module->build_id, module->path, NULL);
    Library *library = g_hash_table_lookup(names->libraries, key);
    if (!library)
        g_hash_table_insert(names->libraries, g_strdup(key),
                            library = open_library(names->profile, module));
    guint64 offset = address - module->bias;
    MethodId id = GPOINTER_TO_UINT(g_hash_table_lookup(library->methods, GSIZE_TO_POINTER(offset)));
    if (id)
        return id;
    const char *function = library->index ? symbol_index_find(library->index, offset) : NULL;
    gboolean is_named = function != NULL;
    g_autofree char *file = g_path_get_basename(module->path);
    g_autofree char *demangled = is_named && g_str_has_prefix(function, "_Z")
                                     ? __cxa_demangle(function, NULL, NULL, NULL)
                                     : NULL;
    g_autofree char *name = g_strdup_printf("%s [%s]",
                                            demangled  ? demangled
                                            : is_named ? function
                                                       : "(no symbol)",
                                            file);
    Symbols *symbols = names->profile->symbols;
    id = symbols_add_method(symbols, (Method){symbols_text(symbols, name, -1),
                                              symbols_text(symbols, file, -1),
                                              is_named ? METHOD_NATIVE : METHOD_STUB});
    g_hash_table_insert(library->methods, GSIZE_TO_POINTER(offset), GUINT_TO_POINTER(id));
    return id;
}
