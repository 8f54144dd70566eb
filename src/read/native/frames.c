#include "read/native/frames.h"

/* NULL unless the frame is in a native library. */
static const Method *native_at(const Symbols *symbols, const GArray *frames, const GArray *places,
                               guint index)
{
    if (index >= frames->len || !g_array_index(places, FramePlace, index).is_native)
        return NULL;
    MethodId id = g_array_index(frames, MethodId, index);
    return id == METHOD_UNRESOLVED ? NULL : symbols_method(symbols, id);
}

static gboolean starts_threads(const Method *function)
{
    return function && (g_str_has_prefix(function->name, "_start [") ||
                        g_str_has_prefix(function->assembly, "libc.so"));
}

static gboolean share_library(const Method *function, const Method *other)
{
    return other && g_str_equal(function->assembly, other->assembly);
}

void native_frames_trim(const Symbols *symbols, GArray *frames, GArray *places)
{
    guint end = frames->len;
    while (end > 1 && starts_threads(native_at(symbols, frames, places, end - 1)))
        end--;
    guint kept = MIN(end, 1);
    for (guint i = 1; i < end; i++) {
        /* A function with no name shows only that the stack passes through its library. */
        const Method *function = native_at(symbols, frames, places, i);
        if (function && function->origin == METHOD_STUB &&
            (share_library(function, native_at(symbols, frames, places, kept - 1)) ||
             share_library(function, native_at(symbols, frames, places, i + 1))))
            continue;
        g_array_index(frames, MethodId, kept) = g_array_index(frames, MethodId, i);
        g_array_index(places, FramePlace, kept++) = g_array_index(places, FramePlace, i);
    }
    g_array_set_size(frames, kept);
    g_array_set_size(places, kept);
}
