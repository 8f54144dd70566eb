/* The options that every agent has, and what an agent needs to write rows for its own. */
#pragma once

#include "agent/core/options/options.h"
#include "format/spelling.h"

#define OPTION_FIELD(name) offsetof(AgentOptions, name)

typedef struct {
    AgentOptions options;
    const AgentAbilities *abilities;
    EventSet removed;
    bool no_defaults;
    bool implies_calls; /* unless counts are asked for */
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
};

/* A table ends with an option that has no names. */
extern const Option option_table[];

/* Looks in that table and then in `own`, which may be NULL. Returns NULL if there is no such
 * option. `spelling`, unless NULL, gets the nearest name. */
const Option *option_find(const char *name, const Option *own, Spelling *spelling);

/* For `apply`: these set the option's field. */
void option_set_flag(OptionParser *parser);
void option_set_text(OptionParser *parser);
/* For an agent's own `apply`. */
void option_add_rule(OptionParser *parser, RuleEffect effect, const char *pattern);

enum {
    OPTION_MOST_NAMES = sizeof option_table->names / sizeof *option_table->names
};
