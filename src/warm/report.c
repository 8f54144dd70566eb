#include "warm/report.h"

#include "base/phrase.h"
#include "base/plain.h"

static const struct {
    const char *key;
    const char *words;
} reasons[JITTED_REASON_COUNT] = {
    [JITTED_WRAPPER] = {"wrapper",
                        "the runtime's wrappers, which Mono precompiles only in full AOT"},
    [JITTED_DYNAMIC] = {"dynamic", "code that the program makes as it runs"},
    [JITTED_OVER_ARRAY] =
        {"over-array", "generic instances that no profile can name, as over arrays or pointers"},
    [JITTED_NO_HOLDER] =
        {"no-holder",
         "generic instances that Mono would put only in an image that loads too early for them"},
    [JITTED_NO_IMAGE] = {"no-image", "in assemblies that have no image"},
    [JITTED_NOT_PROFILED] = {"not-profiled", "not in the profile"},
    [JITTED_REFUSED] = {"refused", "left out by Mono's compiler"},
    [JITTED_WOULD_DIFFER] = {"would-differ", "would not do quite the same if precompiled"},
    [JITTED_LOADS_ASSEMBLY] = {"loads-assembly", "the first to need another assembly"},
    [JITTED_IMAGE_UNUSED] = {"image-unused",
                             "precompiled, but used where images are not, as in another AppDomain"},
};

static const struct {
    const char *key;
    const char *words;
} archive_kinds[] = {
    [ARCHIVE_CLASS_DATA] = {"class-data", "a class-data archive"},
    [ARCHIVE_AOT_CACHE] = {"aot-cache", "an AOT cache"},
};

enum {
    MOST_SOURCES_SHOWN = 10
};

typedef struct {
    gint64 methods;
    gint64 jit_ns;
} Tally;

static Tally tally(const WarmResult *result, JitReason reason)
{
    Tally sum = {0};
    for (guint i = 0; i < result->jitted->len; i++) {
        const JittedMethod *method = &g_array_index(result->jitted, JittedMethod, i);
        sum.methods += method->reason == reason;
        sum.jit_ns += method->reason == reason ? method->jit_ns : 0;
    }
    return sum;
}

static ImageResult sum_of_images(const WarmResult *result)
{
    ImageResult sum = {0};
    for (guint i = 0; result->images && i < result->images->len; i++) {
        const ImageResult *image = &g_array_index(result->images, ImageResult, i);
        sum.pages += image->failure ? 0 : image->pages;
        sum.unordered_pages += image->failure ? 0 : image->unordered_pages;
    }
    return sum;
}

static void write_images(const WarmResult *result, FILE *file)
{
    write_line(file, "%9s %9s %9s %12s  %s", "Methods", "Instances", "Size", "Pages", "Image");
    for (guint i = 0; i < result->images->len; i++) {
        const ImageResult *image = &g_array_index(result->images, ImageResult, i);
        g_autofree char *pages = g_strdup_printf("%u -> %u", image->unordered_pages, image->pages);
        if (image->failure)
            write_line(file, "%42s  %s: none, because %s", "", image->name, image->failure);
        else
            write_line(file, "%9s %9s %9s %12s  %s: loads; %s", phrase_count(image->methods).text,
                       phrase_count(image->instances).text, phrase_bytes(image->bytes).text, pages,
                       image->name, image->is_whole ? "whole" : "what was used");
    }
}

static void write_row(FILE *file, const char *title, const char *before, const char *after)
{
    write_line(file, "%-22s %20s %20s", title, before, after);
}

static char *spread_of(const StartFigures *figures)
{
    return g_strdup_printf("%s to %s", phrase_duration(figures->least_ns).text,
                           phrase_duration(figures->most_ns).text);
}

static void write_times(const WarmResult *result, FILE *file)
{
    const StartFigures *before = &result->before;
    const StartFigures *after = &result->after;
    write_row(file, "", "Before", "After");
    if (result->runs) {
        g_autofree char *title = g_strdup_printf("Run time, median of %u", result->runs);
        g_autofree char *old_spread = spread_of(before);
        g_autofree char *new_spread = spread_of(after);
        write_row(file, title, phrase_duration(before->median_ns).text,
                  phrase_duration(after->median_ns).text);
        write_row(file, "  spread", old_spread, new_spread);
    }
}

static void write_mono_rows(const WarmResult *result, FILE *file)
{
    const StartFigures *before = &result->before;
    const StartFigures *after = &result->after;
    if (result->runs) {
        write_row(file, "Methods JITted", phrase_count(before->methods_jitted).text,
                  phrase_count(after->methods_jitted).text);
        write_row(file, "  their time", phrase_duration(before->jit_ns).text,
                  phrase_duration(after->jit_ns).text);
    }
    write_row(file, "Size of images", phrase_bytes(before->bytes).text,
              phrase_bytes(after->bytes).text);
    ImageResult sum = sum_of_images(result);
    write_row(file, "Code pages touched", phrase_count(sum.unordered_pages).text,
              phrase_count(sum.pages).text);
}

static void write_verdict(const WarmResult *result, FILE *file)
{
    double gain = (double)result->before.median_ns / (double)MAX(result->after.median_ns, 1);
    if (!result->runs)
        write_line(file,
                   "Start the program with %s/" WARM_LAUNCHER
                   ". The gain was not measured; --measure does that.",
                   result->folder);
    else if (gain > 1 && result->after.median_ns < result->before.least_ns)
        write_line(file, "%s/" WARM_LAUNCHER " is %.1fx as fast.", result->folder, gain);
    else
        write_line(file, "%s/" WARM_LAUNCHER " showed no clear gain (%.2fx).", result->folder,
                   gain);
}

static void write_mono(const WarmResult *result, FILE *file)
{
    write_images(result, file);
    fputc('\n', file);
    write_times(result, file);
    write_mono_rows(result, file);
    if (result->jitted && result->jitted->len) {
        fputc('\n', file);
        write_line(file, "Still JITted (%s/" WARM_JITTED_LIST " names each)", result->folder);
    }
    for (JitReason reason = 0; result->jitted && reason < JITTED_REASON_COUNT; reason++) {
        Tally sum = tally(result, reason);
        if (sum.methods)
            write_line(file, "%9s %9s  %s", phrase_count(sum.methods).text,
                       phrase_duration(sum.jit_ns).text, reasons[reason].words);
    }
}

static void write_java(const WarmResult *result, FILE *file)
{
    write_line(file, "%s/" WARM_IMAGES "/%s: %s of %s, which the JVM maps", result->folder,
               result->archive_file, archive_kinds[result->archive].words,
               phrase_bytes(result->after.bytes).text);
    if (!result->runs)
        return;
    fputc('\n', file);
    write_times(result, file);
    write_row(file, "Classes from archive", phrase_count(result->before.classes_archived).text,
              phrase_count(result->after.classes_archived).text);
    write_row(file, "  from elsewhere", phrase_count(result->before.classes_not_archived).text,
              phrase_count(result->after.classes_not_archived).text);
    const GArray *sources = result->not_archived;
    if (sources->len)
        fputs("\nStill from elsewhere\n", file);
    for (guint i = 0; i < MIN(sources->len, MOST_SOURCES_SHOWN); i++) {
        const ClassSource *source = &g_array_index(sources, ClassSource, i);
        write_line(file, "%9s  %s", phrase_count(source->classes).text,
                   g_str_equal(source->name, CLASS_SOURCE_JDK)       ? "the JDK's modules"
                   : g_str_equal(source->name, CLASS_SOURCE_DYNAMIC) ? "made as the program runs"
                                                                     : source->name);
    }
    if (sources->len > MOST_SOURCES_SHOWN)
        write_line(file, "%9s  and %s, which --format json lists", "",
                   phrase_counted(sources->len - MOST_SOURCES_SHOWN, "more place").text);
}

void warm_result_write_text(const WarmResult *result, FILE *file)
{
    (result->archive ? write_java : write_mono)(result, file);
    fputc('\n', file);
    write_verdict(result, file);
}

void warm_result_write_jitted(const WarmResult *result, FILE *file)
{
    for (JitReason reason = 0; reason < JITTED_REASON_COUNT; reason++) {
        Tally sum = tally(result, reason);
        if (sum.methods)
            write_line(file, "%s: %s", phrase_counted(sum.methods, "method").text,
                       reasons[reason].words);
        for (guint i = 0; i < result->jitted->len; i++) {
            const JittedMethod *method = &g_array_index(result->jitted, JittedMethod, i);
            if (method->reason == reason)
                write_line(file, "%9s ms  %s", phrase_milliseconds(method->jit_ns).text,
                           method->name);
        }
        fputs(sum.methods ? "\n" : "", file);
    }
}

static json_t *json_figures(const WarmResult *result, const StartFigures *figures, guint pages)
{
    gboolean is_mono = !result->archive;
    gboolean is_measured = result->runs > 0;
    const struct {
        const char *key;
        gint64 value;
        gboolean is_known;
    } fields[] = {
        {"bytes", figures->bytes, is_mono || figures == &result->after},
        {"pages", pages, is_mono},
        {"median_ns", figures->median_ns, is_measured},
        {"least_ns", figures->least_ns, is_measured},
        {"most_ns", figures->most_ns, is_measured},
        {"methods_jitted", figures->methods_jitted, is_measured && is_mono},
        {"jit_ns", figures->jit_ns, is_measured && is_mono},
        {"classes_archived", figures->classes_archived, is_measured && !is_mono},
        {"classes_not_archived", figures->classes_not_archived, is_measured && !is_mono},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i].key,
                            fields[i].is_known ? json_integer(fields[i].value) : json_null());
    return object;
}

static json_t *json_class_sources(const GArray *sources)
{
    json_t *rows = sources ? json_array() : json_null();
    for (guint i = 0; sources && i < sources->len; i++) {
        const ClassSource *source = &g_array_index(sources, ClassSource, i);
        json_array_append_new(rows, json_pack("{s:o, s:I}", "source", json_text(source->name),
                                              "classes", (json_int_t)source->classes));
    }
    return rows;
}

static json_t *json_image(const ImageResult *image)
{
    return json_pack("{s:o, s:o, s:b, s:o, s:b, s:i, s:i, s:I, s:i, s:i}", "assembly",
                     json_text(image->name), "path", json_text(image->path), "loads",
                     !image->failure, "failure", json_text(image->failure), "whole",
                     image->is_whole, "methods", image->methods, "instances", image->instances,
                     "bytes", (json_int_t)image->bytes, "pages", image->pages, "unordered_pages",
                     image->unordered_pages);
}

void warm_result_write_json(const WarmResult *result, const Profile *profile, FILE *file)
{
    json_t *images = result->images ? json_array() : json_null();
    for (guint i = 0; result->images && i < result->images->len; i++)
        json_array_append_new(images, json_image(&g_array_index(result->images, ImageResult, i)));
    json_t *jitted = result->jitted ? json_array() : json_null();
    for (guint i = 0; result->jitted && i < result->jitted->len; i++) {
        const JittedMethod *method = &g_array_index(result->jitted, JittedMethod, i);
        json_array_append_new(
            jitted, json_pack("{s:o, s:s, s:I}", "method", json_text(method->name), "reason",
                              reasons[method->reason].key, "jit_ns", (json_int_t)method->jit_ns));
    }
    g_autoptr(GPtrArray) warnings = profile_remarks(profile, TOPIC_ALL, FALSE);
    ImageResult sum = sum_of_images(result);
    write_json_value(file, json_pack("{s:o, s:i, s:o, s:o, s:o, s:o, s:s?, s:o}", "warnings",
                                     json_texts(warnings), "runs", result->runs, "before",
                                     json_figures(result, &result->before, sum.unordered_pages),
                                     "after", json_figures(result, &result->after, sum.pages),
                                     "images", images, "still_jitted", jitted, "archive",
                                     archive_kinds[result->archive].key, "not_archived",
                                     json_class_sources(result->not_archived)));
}
