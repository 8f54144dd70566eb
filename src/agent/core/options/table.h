/* Every option of an agent, and what it does. options.c parses by this table. */
#pragma once

#include "agent/core/options/options.h"
#include "format/spelling.h"

typedef struct Option Option;

typedef struct {
    AgentOptions options;
    const AgentAbilities *abilities;
    EventSet removed;
    bool no_defaults;
    bool has_callspec;
    bool has_frame_limit;
    const Option *option;
    const char *name; /* as typed */
    char *value;      /* NULL if none was given */
} OptionParser;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table's columns */
struct Option {
    const char *names[5];
    const char *value; /* what the value is called, in [] if it may be left out; NULL if none */
    const char *help;  /* NULL keeps the option out of the list */
    EventSet events;   /* it turns these on */
    void (*apply)(OptionParser *parser); /* may be NULL */
    /* For functions that serve many options: which field, and its highest number or its events. */
    size_t field;
    uint32_t argument;
    RuntimeKind runtime;
};

/* Ends with an option that has no names. */
extern const Option option_table[];

static inline bool option_is_for(const Option *option, RuntimeKind runtime)
{
    return option->runtime == ON_ANY_RUNTIME || option->runtime == runtime;
}

/* NULL if there is none. `spelling`, unless NULL, gets the nearest name. */
const Option *option_find(const char *name, RuntimeKind runtime, Spelling *spelling);

enum {
    OPTION_MOST_NAMES = sizeof option_table->names / sizeof *option_table->names
};
