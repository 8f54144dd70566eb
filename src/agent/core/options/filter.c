#include "agent/core/options/filter.h"

#include "agent/core/trace/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCOPE_ASSEMBLY = 1 << 0,
    SCOPE_NAMESPACE = 1 << 1,
    SCOPE_TYPE = 1 << 2,
    SCOPE_METHOD = 1 << 3,
    SCOPE_ANY = SCOPE_ASSEMBLY | SCOPE_NAMESPACE | SCOPE_TYPE | SCOPE_METHOD,
    SCOPE_PROGRAM = 1 << 4,
    SCOPE_NATIVE = 1 << 5,
    SCOPE_ALL = 1 << 6,
};

enum {
    LONGEST_NAME = 2048
};

/* Drops what users leave out or spell two ways: a generic type's `1 and arguments, the second colon
 * of ::, and the + of reflection or the $ of Java in place of / . */
static void normalise(char *name)
{
    char *out = name;
    for (const char *in = name; *in; in++) {
        if (*in == '`') {
            while (isdigit((unsigned char)in[1]))
                in++;
        } else if (*in == '<' && out > name && isalnum((unsigned char)out[-1])) {
            for (int open = 1; open > 0 && in[1]; in++)
                open += (in[1] == '<') - (in[1] == '>');
        } else if (*in != ':' || in[1] != ':') {
            *out++ = (char)(*in == '+' || *in == '$' ? '/' : *in);
        }
    }
    *out = '\0';
}

static unsigned take_scopes(const char **pattern, RuleEffect effect)
{
    static const char prefixes[] = "ANTM";
    const char *prefix = **pattern ? strchr(prefixes, **pattern) : NULL;
    if (prefix && (*pattern)[1] == ':' && (*pattern)[2] != ':') {
        *pattern += 2;
        return 1U << (prefix - prefixes);
    }
    if (effect == RULE_INCLUDE || effect == RULE_EXCLUDE)
        return SCOPE_ANY;
    return strcmp(*pattern, "all") == 0       ? SCOPE_ALL
           : strcmp(*pattern, "program") == 0 ? SCOPE_PROGRAM
           : strcmp(*pattern, "wrapper") == 0 ? SCOPE_NATIVE
                                              : SCOPE_ASSEMBLY;
}

bool filter_add(Filter *filter, RuleEffect effect, const char *pattern)
{
    FilterRule *rules = realloc(filter->rules, (filter->count + 1) * sizeof *rules);
    if (!rules)
        return false;
    filter->rules = rules;
    char *typed = strdup(pattern);
    unsigned scopes = take_scopes(&pattern, effect);
    char *glob = strdup(pattern);
    if (!typed || !glob) {
        free(typed);
        free(glob);
        return false;
    }
    normalise(glob);
    rules[filter->count++] = (FilterRule){effect, typed, glob, scopes, false};
    return true;
}

static bool admits(const FilterRule *rule)
{
    return rule->effect == RULE_INCLUDE || rule->effect == RULE_ADD;
}

void filter_describe(const Filter *filter)
{
    for (size_t i = 0; i < filter->count; i++) {
        const FilterRule *rule = &filter->rules[i];
        Field fields[] = {field_number(admits(rule)), field_text(rule->typed)};
        names_add(RECORD_FILTER, fields, FIELD_COUNT(fields));
    }
}

/* Matches the part of `name` before `end`. */
static bool glob_matches(const FilterRule *rule, const char *name, char *end)
{
    char saved = *end;
    *end = '\0';
    bool matches = fnmatch(rule->glob, name, FNM_NOESCAPE) == 0;
    *end = saved;
    return matches;
}

/* As Type:Method, or as Type.Method. */
static bool matches_method(const FilterRule *rule, const char *name, char *colon)
{
    if (fnmatch(rule->glob, name, FNM_NOESCAPE) == 0 || !*colon)
        return *colon;
    *colon = '.';
    bool matches = fnmatch(rule->glob, name, FNM_NOESCAPE) == 0;
    *colon = ':';
    return matches;
}

/* By its name, or by that of its file. */
static bool matches_assembly(const FilterRule *rule, const char *assembly)
{
    size_t length = strlen(assembly);
    return fnmatch(rule->glob, assembly, FNM_NOESCAPE) == 0 ||
           (strncmp(rule->glob, assembly, length) == 0 &&
            (strcmp(rule->glob + length, ".dll") == 0 || strcmp(rule->glob + length, ".exe") == 0));
}

/* A pattern with parameters is the end of a name as reports spell it. */
static bool matches_full_name(const FilterRule *rule, const char *full_name)
{
    const char *found = strchr(rule->typed, '(') ? strstr(full_name, rule->typed) : NULL;
    return found && strcmp(found, rule->typed) == 0 &&
           (found == full_name || strchr(" ./", found[-1]));
}

/* `name` is Name.Space.Outer/Inner:Method. A namespace or type covers those inside it, and a type
 * may be given without its namespace or the types around it. */
static bool matches_qualified(const FilterRule *rule, char *name, char *type)
{
    for (char *end = name; (rule->scopes & SCOPE_NAMESPACE) && end < type; end++) {
        if (*end == '.' && glob_matches(rule, name, end))
            return true;
    }
    char *colon = strchrnul(type, ':');
    for (char *start = name; start < colon; start++) {
        if (start != name && start != type && start[-1] != '/')
            continue;
        for (char *end = start > type ? start : type; (rule->scopes & SCOPE_TYPE) && end <= colon;
             end++) {
            if ((*end == '/' || end == colon) && glob_matches(rule, start, end))
                return true;
        }
        if ((rule->scopes & SCOPE_METHOD) && matches_method(rule, start, colon))
            return true;
    }
    return false;
}

static bool rule_matches(const FilterRule *rule, const FilterSubject *subject)
{
    if ((rule->scopes & SCOPE_ALL) || ((rule->scopes & SCOPE_PROGRAM) && subject->in_program) ||
        ((rule->scopes & SCOPE_NATIVE) && subject->is_native))
        return true;
    if ((rule->scopes & SCOPE_ASSEMBLY) && matches_assembly(rule, subject->assembly))
        return true;
    if ((rule->scopes & SCOPE_METHOD) && matches_full_name(rule, subject->full_name))
        return true;
    char name[LONGEST_NAME];
    snprintf(name, sizeof name / 2, "%s%s", subject->name_space, *subject->name_space ? "." : "");
    char *type = strchr(name, '\0');
    snprintf(type, sizeof name / 2, "%s:%s", subject->type, subject->method);
    normalise(type);
    return matches_qualified(rule, name, type);
}

bool filter_has_includes(const Filter *filter)
{
    bool has_any = false;
    for (size_t i = 0; i < filter->count; i++)
        has_any |= admits(&filter->rules[i]);
    return has_any;
}

bool filter_accepts(const Filter *filter, const FilterSubject *subject)
{
    bool accepted = !filter_has_includes(filter);
    bool excluded = false;
    for (size_t i = 0; i < filter->count; i++) {
        FilterRule *rule = &filter->rules[i];
        if (!rule_matches(rule, subject))
            continue;
        accepted = admits(rule);
        excluded |= rule->effect == RULE_EXCLUDE;
        if (!atomic_exchange(&rule->has_matched, true))
            names_add(RECORD_FILTER_MATCHED, &(Field){.number = i}, 1);
    }
    return accepted && !excluded;
}
