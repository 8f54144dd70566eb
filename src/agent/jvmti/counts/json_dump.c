#include "agent/jvmti/counts/json_dump.h"

#include "agent/core/os/message.h"
#include "agent/core/os/output_file.h"
#include "agent/core/os/quiet_write.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Counters are never cleared, and these are what earlier recordings left in them. */
static Pages earlier_totals;
static uint32_t earlier_count;

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\":\"", key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_nul = at[0] == 0xc0 && at[1] == 0x80;
        at += is_nul;
        if (is_nul || *at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", is_nul ? 0 : *at);
        else
            putc_unlocked(*at, out);
    }
    fputs("\",", out);
}

static void put_document(FILE *out, const uint64_t *totals, uint32_t count)
{
    const char *separator = "";
    fputc('[', out);
    for (uint32_t counter = 0; counter < count; counter++) {
        const CountedMethod *method = counted_at(counter);
        InexactReason reason = method->inexact;
        uint64_t calls =
            totals[counter] -
            (counter < earlier_count ? ((uint64_t *)earlier_totals.bytes)[counter] : 0);
        if (!calls && !reason)
            continue;
        fprintf(out, "%s{", separator);
        put_text(out, "class_name", method->names.class_signature);
        put_text(out, "method_name", method->names.name);
        put_text(out, "method_descriptor", method->names.descriptor);
        if (reason)
            put_text(out, "inexact", inexact_names[reason]);
        fprintf(out, "\"count\":%" PRIu64 "}", calls);
        separator = ",\n";
    }
    fputs("]\n", out);
}

/* Opening such a path afresh would lose the descriptor's place in its file, or fail on a socket. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/proc/self/fd/", "/dev/fd/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) == 0 && path[length] &&
            !path[length + strspn(path + length, "0123456789")])
            return (int)strtol(path + length, NULL, 10);
    }
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* As this agent, Android's, or a tool such as jq writes it. Android's appends one dump to another.
 */
bool json_dump_recognises(const char *text)
{
    static const char first_key[] = "\"class_name\"";
    text = after_spaces(text);
    if (*text != '[')
        return false;
    text = after_spaces(text + 1);
    if (*text == ']')
        return *after_spaces(text + 1) == '\0' || json_dump_recognises(text + 1);
    return *text == '{' && strncmp(after_spaces(text + 1), first_key, strlen(first_key)) == 0;
}

/* With no text, it only tries whether it could. */
static bool deliver(const char *path, const char *text, size_t size)
{
    int fd = descriptor_named(path);
    const char *failure = NULL;
    if (fd < 0)
        failure = output_file_may_replace(path, json_dump_recognises)
                      ? output_file_write(path, text, size)
                      : "it holds something other than counts; remove it, or name another file";
    else if (fcntl(fd, F_GETFL) < 0 || !quiet_write(fd, text, size))
        failure = strerror(errno);
    if (failure)
        agent_say("cannot write %s: %s%s", path, failure,
                  text ? "" : "; the program runs without being counted");
    return !failure;
}

bool json_dump_begin(const char *path)
{
    earlier_count = counted_total();
    return deliver(path, NULL, 0) && counter_pages_sum(&earlier_totals, earlier_count);
}

void json_dump_write(const char *path)
{
    Pages totals = {0};
    uint32_t count = counted_total();
    char *text = NULL;
    size_t size = 0;
    FILE *out = counter_pages_sum(&totals, count) ? open_memstream(&text, &size) : NULL;
    if (out)
        put_document(out, totals.bytes, count);
    if (out && fclose(out) == 0)
        deliver(path, text, size);
    else
        agent_say("cannot write %s: out of memory", path);
    free(text);
    pages_release(&totals);
}
