/* Decides which methods have their calls recorded. docs/recording.md gives the patterns. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    RULE_INCLUDE,
    RULE_EXCLUDE,
    /* From a callspec, where the last rule that matches decides. */
    RULE_ADD,
    RULE_REMOVE,
} RuleEffect;

typedef struct {
    RuleEffect effect;
    char *typed;
    char *glob;
    unsigned scopes;
    atomic_bool has_matched;
} FilterRule;

typedef struct {
    FilterRule *rules;
    size_t count;
} Filter;

typedef struct {
    const char *assembly;
    const char *name_space;
    const char *type; /* without namespace or generic arguments: Outer`1/Inner */
    const char *method;
    const char *full_name; /* as reports spell it */
    bool in_program;
    bool is_native;
} FilterSubject;

/* False if out of memory. */
bool filter_add(Filter *filter, RuleEffect effect, const char *pattern);
/* Writes the rules to the trace. filter_accepts then notes each rule's first match, so that a
 * report can point at a pattern that matched nothing. */
void filter_describe(const Filter *filter);
bool filter_accepts(const Filter *filter, const FilterSubject *subject);
bool filter_has_includes(const Filter *filter);
