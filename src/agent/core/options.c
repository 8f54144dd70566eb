#include "agent/core/options.h"

#include "agent/core/message.h"
#include "format/spelling.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_CHUNK_EVENTS = 128 << 10,
    MOST_CHUNK_EVENTS = 16 << 20,
    DEFAULT_GROWTH_STEP = 1024,
    MOST_GROWTH_STEP = 64 << 20,
    MOST_CALL_DEPTH = 1 << 24,
};

typedef struct Option Option;

typedef struct {
    AgentOptions options;
    EventSet supported;
    bool no_defaults;
    const Option *option;
    const char *name; /* as typed */
    char *value;
} Parser;

struct Option {
    const char *names[5];
    const char *value; /* what the value is called; NULL if there is none */
    const char *help;  /* NULL keeps the option out of the list */
    void (*apply)(Parser *parser);
    EventSet event;
};

static void take_number(const Parser *parser, uint32_t most, uint32_t *number)
{
    char *end;
    errno = 0;
    long long value = strtoll(parser->value, &end, 10);
    if (*end || errno || value < 1 || value > most)
        agent_say("option '%s' takes a number from 1 to %u, not '%s'; it is left out", parser->name,
                  most, parser->value);
    else
        *number = (uint32_t)value;
}

static void add_event(Parser *parser)
{
    if (parser->option->event & parser->supported)
        parser->options.events |= parser->option->event;
    else
        agent_say("option '%s': this agent cannot record %s; it can record %s", parser->name,
                  event_list(parser->option->event).text, event_list(parser->supported).text);
}

static void remove_event(Parser *parser)
{
    parser->options.events &= ~parser->option->event;
}

static void drop_defaults(Parser *parser)
{
    parser->no_defaults = true;
}

static void expand_output(FILE *name, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            fprintf(name, "%d", (int)getpid());
            pattern++;
        } else if (pattern[0] == '%' && pattern[1] == 't') {
            char stamp[32];
            struct tm utc;
            strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", gmtime_r(&(time_t){time(NULL)}, &utc));
            fputs(stamp, name);
            pattern++;
        } else {
            fputc(*pattern, name);
            pattern += pattern[0] == '%' && pattern[1] == '%';
        }
    }
}

/* The stock profiler's prefixes: - overwrites, as we always do, and + appends the process id. */
static void set_output(Parser *parser)
{
    char prefix = parser->value[0];
    if (prefix == '|' || prefix == '#') {
        agent_say("option '%s': a trace is a mapped file and cannot go to '%s'; recording to %s",
                  parser->name, parser->value, parser->options.output);
        return;
    }
    char *output = NULL;
    size_t size;
    FILE *name = open_memstream(&output, &size);
    if (!name)
        return;
    expand_output(name, parser->value + (prefix == '-' || prefix == '+'));
    if (prefix == '+')
        fprintf(name, ".%d", (int)getpid());
    if (fclose(name) == 0)
        parser->options.output = output;
}

static void add_rule(Parser *parser, RuleEffect effect, const char *pattern)
{
    if (!filter_add(&parser->options.filter, effect, pattern))
        agent_say("option '%s': out of memory; it is left out", parser->name);
}

static void add_include(Parser *parser)
{
    add_rule(parser, RULE_INCLUDE, parser->value);
}

static void add_exclude(Parser *parser)
{
    add_rule(parser, RULE_EXCLUDE, parser->value);
}

static void add_callspec(Parser *parser)
{
    parser->options.events |= EVENT_CALLS;
    for (char *item; (item = strsep(&parser->value, ","));) {
        if (*item)
            add_rule(parser, *item == '-' ? RULE_REMOVE : RULE_ADD, item + strspn(item, "+-"));
    }
}

static void set_call_depth(Parser *parser)
{
    take_number(parser, MOST_CALL_DEPTH, &parser->options.call_depth);
}

static void set_chunk_events(Parser *parser)
{
    take_number(parser, MOST_CHUNK_EVENTS, &parser->options.chunk_events);
}

static void set_growth_step(Parser *parser)
{
    take_number(parser, MOST_GROWTH_STEP, &parser->options.growth_step);
}

static void keep_precompiled(Parser *parser)
{
    parser->options.keep_precompiled = true;
}

static void use_exact_times(Parser *parser)
{
    parser->options.exact_times = true;
}

static void set_spool_folder(Parser *parser)
{
    parser->options.spool_folder = parser->value;
}

static void set_run(Parser *parser)
{
    parser->options.run = strtoull(parser->value, NULL, 16);
}

static void refuse_zip(Parser *parser)
{
    agent_say("option '%s' is left out: `jitwick record` writes a compressed trace", parser->name);
}

static void refuse_port(Parser *parser)
{
    agent_say("option '%s' is left out: this agent opens no port", parser->name);
}

static void refuse_report(Parser *parser)
{
    agent_say("option '%s' is left out: run `jitwick report` on the trace", parser->name);
}

static void print_help(Parser *parser);

static const Option option_table[] = {
    {{"output", "out", "o"}, "FILE", "the trace; %p is the process id, %t the time", set_output, 0},
    {{"jit", "j"}, NULL, "time each compile", add_event, EVENT_JIT},
    {{"counts"}, NULL, "count each call", add_event, EVENT_COUNTS},
    {{"calls", "enter-leave", "c"}, NULL, "count and time each call", add_event, EVENT_CALLS},
    {{"include"}, "PATTERN", "record the calls of these methods only", add_include, 0},
    {{"exclude"}, "PATTERN", "leave the calls of these methods out", add_exclude, 0},
    {{"callspec"}, "SPEC", "time the calls chosen by a --trace expression", add_callspec, 0},
    {{"calldepth"}, "N", "leave out timed calls deeper than N frames", set_call_depth, 0},
    {{"keep-precompiled"}, NULL, "run precompiled code, uncounted", keep_precompiled, 0},
    {{"exact-times"}, NULL, "read the clock at every call", use_exact_times, 0},
    {{"nojit"}, NULL, "undo an earlier jit", remove_event, EVENT_JIT},
    {{"nocalls"}, NULL, "undo an earlier calls", remove_event, EVENT_CALLS},
    {{"nodefaults"}, NULL, "with no event named, record none", drop_defaults, 0},
    {{"per-thread-buffer-size", "tbs"}, "N", "call events in a chunk", set_chunk_events, 0},
    {{"write-buffer-size", "wbs"}, "N", "least bytes that the file grows by", set_growth_step, 0},
    {{"help"}, NULL, "print this list", print_help, 0},
    {{"spool"}, "FOLDER", NULL, set_spool_folder, 0},
    {{"run"}, "ID", NULL, set_run, 0},
    {{"zip"}, NULL, NULL, refuse_zip, 0},
    {{"port"}, "N", NULL, refuse_port, 0},
    {{"report"}, NULL, NULL, refuse_report, 0},
    {{"samples", "sample", "statistical", "stat", "s"}, NULL, NULL, add_event, EVENT_SAMPLES},
    {{"alloc", "allocations", "a"}, NULL, NULL, add_event, EVENT_ALLOC},
    {{"gc"}, NULL, NULL, add_event, EVENT_GC},
    {{"freed", "unreachable", "free", "f"}, NULL, NULL, add_event, EVENT_FREED},
    {{"heap", "heap-shot", "heapshot", "h"}, NULL, NULL, add_event, EVENT_HEAP},
    {{"exceptions", "exception"}, NULL, NULL, add_event, EVENT_EXCEPTIONS},
};

enum {
    OPTION_COUNT = sizeof option_table / sizeof *option_table,
    MOST_NAMES = sizeof option_table->names / sizeof *option_table->names,
};

static void print_help(Parser *parser)
{
    (void)parser;
    agent_say("options, with commas between them:");
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        char names[96];
        int length = 0;
        for (size_t i = 0; i < MOST_NAMES && option->names[i]; i++)
            length += snprintf(names + length, sizeof names - (size_t)length, "%s%s", i ? "|" : "",
                               option->names[i]);
        if (option->value)
            snprintf(names + length, sizeof names - (size_t)length, "=%s", option->value);
        if (option->help)
            agent_say("  %-30s %s", names, option->help);
    }
}

static const Option *find_option(const char *name)
{
    Spelling spelling = {.typed = name};
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        for (size_t i = 0; i < MOST_NAMES && option->names[i]; i++) {
            if (strcmp(option->names[i], name) == 0)
                return option;
            if (option->help)
                spelling_consider(&spelling, option->names[i]);
        }
    }
    agent_say("unknown option '%s' is left out; did you mean '%s'? ('help' lists them all)", name,
              spelling.nearest);
    return NULL;
}

static void apply_item(Parser *parser, char *item)
{
    parser->value = item;
    parser->name = strsep(&parser->value, "=");
    parser->option = find_option(parser->name);
    if (!parser->option)
        return;
    if (parser->option->value && (!parser->value || !*parser->value))
        agent_say("option '%s' is left out: it needs a value, as in %s=%s", parser->name,
                  parser->name, parser->option->value);
    else if (!parser->option->value && parser->value)
        agent_say("option '%s' is left out: it takes no value", parser->name);
    else
        parser->option->apply(parser);
}

/* Cuts the next item off `*rest`, in place. Double quotes or a backslash protect a comma. */
static char *next_item(char **rest)
{
    char *item = *rest;
    char *out = item;
    char *in = item;
    for (bool quoted = false; *in && (quoted || *in != ','); in++) {
        if (*in == '"') {
            quoted = !quoted;
            continue;
        }
        in += in[0] == '\\' && in[1];
        *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return item;
}

static void warn_of_idle_options(const AgentOptions *options)
{
    if (!(options->events & (EVENT_CALLS | EVENT_COUNTS)) && options->filter.count)
        agent_say("include and exclude choose calls, and neither calls nor counts is recorded");
    if (!(options->events & EVENT_CALLS) && (options->call_depth || options->exact_times))
        agent_say("calldepth and exact-times are for timed calls, and calls is not recorded");
}

AgentOptions options_parse(const char *text, const char *default_output, EventSet supported)
{
    Parser parser = {.supported = supported,
                     .options = {.output = default_output,
                                 .chunk_events = DEFAULT_CHUNK_EVENTS,
                                 .growth_step = DEFAULT_GROWTH_STEP}};
    for (char *rest = strdup(text); rest;) {
        char *item = next_item(&rest);
        if (*item)
            apply_item(&parser, item + strspn(item, " "));
    }
    AgentOptions *options = &parser.options;
    if (!options->events && !parser.no_defaults)
        options->events = EVENTS_DEFAULT & supported;
    /* Timed calls are counted too. */
    if (options->events & EVENT_CALLS)
        options->events &= ~(EventSet)EVENT_COUNTS;
    warn_of_idle_options(options);
    return *options;
}
