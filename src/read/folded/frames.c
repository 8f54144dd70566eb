#include "read/folded/frames.h"

#include "read/jvm_methods.h"

#include <string.h>

/* Our export spells out a semicolon in a name. */
static const char *unescaped(Symbols *symbols, const char *text, gsize length)
{
    g_autoptr(GString) name = g_string_new_len(text, (gssize)length);
    g_string_replace(name, "\\x3b", ";", 0);
    return symbols_text(symbols, name->str, (gssize)name->len);
}

/* Takes off a mark such as _[j], and returns its letter; else 0. */
static char take_mark(char *name)
{
    gsize length = strlen(name);
    char *mark = length > strlen("_[j]") ? name + length - strlen("_[j]") : NULL;
    if (!mark || !g_str_has_prefix(mark, "_[") || !strchr("01ijkw", mark[2]) || mark[3] != ']')
        return 0;
    *mark = '\0';
    return mark[2];
}

static const char *after_last(const char *text, char separator)
{
    const char *last = strrchr(text, separator);
    return last ? last + 1 : text;
}

/* async-profiler writes java/util/HashMap.put, and with `sig` the descriptor after it, with bars
 * for semicolons. METHOD_NONE if the name is not of that form. */
static MethodId add_java_method(Symbols *symbols, const char *text, gboolean is_marked)
{
    g_autofree char *class = g_strndup(text, strcspn(text, "("));
    g_autofree char *descriptor = g_strdelimit(g_strdup(text + strlen(class)), "|", ';');
    char *dot = strrchr(class, '.');
    if (!dot || !dot[1] || dot == class || strchr("/.", *class) || strpbrk(text, " :,") ||
        strchr(dot, '/') || strpbrk(class, "[`") || memchr(class, '<', (gsize)(dot - class)))
        return METHOD_NONE;
    *dot = '\0';
    JvmMethod method = {.class_signature = jvm_class_signature(symbols, class),
                        .name = symbols_text(symbols, dot + 1, -1),
                        .descriptor = symbols_text(symbols, descriptor, -1)};
    const char *result = strchr(descriptor, ')');
    if (result && result[1] && strchr("BCDFIJSZVL[", result[1]))
        return jvm_methods_add(symbols, &method, FALSE);
    /* Go's functions have slashes too, but start in lower case after the last. */
    const char *simple_name = after_last(method.class_signature + 1, '/');
    gboolean is_class = g_ascii_isupper(*simple_name) && strpbrk(class, "/$");
    if (*descriptor || !(is_marked || is_class))
        return METHOD_NONE;
    g_autofree char *type = jvm_type_name(method.class_signature);
    g_autofree char *package = jvm_package_name(method.class_signature);
    g_autofree char *name = g_strjoin(".", type ? type : "", method.name, NULL);
    return symbols_add_method(
        symbols, (Method){.name = symbols_text(symbols, name, -1),
                          .assembly = symbols_text(symbols, package ? package : "", -1)});
}

/* In a profile of allocations or locks, the last frame is a class with the mark _[i] or _[k]. */
static gboolean is_type(const char *name)
{
    return g_str_has_suffix(name, "[]") ||
           (!strpbrk(name, "/(") && g_ascii_isupper(*after_last(name, '.')));
}

/* Our own reports have a native function as `name [library]`. */
static MethodId add_as_it_is(Symbols *symbols, const char *text)
{
    for (MethodId id = METHOD_NONE; *text == '(' && id < METHOD_FIRST_NAMED; id++) {
        if (g_str_equal(text, symbols_method(symbols, id)->name))
            return id;
    }
    Method method = {.name = unescaped(symbols, text, strlen(text)), .assembly = ""};
    const char *library = g_str_has_suffix(text, "]") ? g_strrstr(text, " [") : NULL;
    if (library) {
        method.assembly = unescaped(symbols, library + 2, strlen(library) - strlen(" []"));
        method.origin = METHOD_NATIVE;
    }
    return symbols_add_method(symbols, method);
}

FoldedFrame folded_frame(Symbols *symbols, const char *text)
{
    g_autofree char *name = g_strdup(text);
    char mark = take_mark(name);
    if (mark == 'k' && !is_type(name)) {
        g_autofree char *spelled = g_strconcat(name, " [kernel]", NULL);
        return (FoldedFrame){add_as_it_is(symbols, spelled), {.is_native = TRUE}};
    }
    MethodId method =
        add_java_method(symbols, name, mark && strchr("01ij", mark) && !is_type(name));
    return (FoldedFrame){method ? method : add_as_it_is(symbols, name),
                         {.is_inlined = mark == 'i'}};
}

/* async-profiler writes [main tid=4021] or [tid=4021], and our export main (4021). */
gboolean folded_frame_is_thread(Symbols *symbols, const char *text, Thread *thread)
{
    gboolean is_ours = g_str_has_suffix(text, ")");
    const char *lead = is_ours ? " (" : "tid=";
    const char *at = is_ours || *text == '[' ? g_strrstr(text, lead) : NULL;
    const char *digits = at ? at + strlen(lead) : "";
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 10 || !g_str_equal(digits + count, is_ours ? ")" : "]"))
        return FALSE;
    const char *name = text + !is_ours;
    thread->name = unescaped(symbols, name, (gsize)(at - name) - (!is_ours && at > name));
    thread->tid = g_ascii_strtoll(digits, NULL, 10);
    return TRUE;
}
