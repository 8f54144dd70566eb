#include "base/error.h"

#include "format/spelling.h"

G_DEFINE_QUARK(jitwick, jitwick_error)

void error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(JITWICK_ERROR, (int)code, format, arguments));
    va_end(arguments);
}

int choose_name(const char *what, const char *typed, const char *const *first_name, size_t count,
                size_t stride, GError **error)
{
    Spelling spelling = {.typed = typed};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *name = *(const char *const *)((const char *)first_name + i * stride);
        if (g_str_equal(name, typed))
            return (int)i;
        spelling_consider(&spelling, name);
        g_string_append_printf(all, "%s%s", i ? ", " : "", name);
    }
    fail_usage(error, "unknown %s '%s'; did you mean '%s'? The choices are: %s", what, typed,
               spelling.nearest, all->str);
    return -1;
}
