#include "agent/jvmti/counts/counted.h"

#include "agent/core/key_map.h"
#include "agent/core/os/arena.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "format/hash.h"

#include <stdlib.h>

static const Filter *rules;
static bool wants_jdk;

static Arena arena;
static KeyMap counters_by_names; /* one more than the counter */
static CountedMethod *groups[COUNTER_GROUPS];
static _Atomic uint32_t total;

static CountedMethod *method_at(uint32_t counter)
{
    return &groups[counter / PAGE_COUNTERS][counter % PAGE_COUNTERS];
}

void counted_start(const Filter *filter, bool counts_jdk)
{
    rules = filter;
    wants_jdk = counts_jdk || filter_has_includes(filter);
    for (uint32_t counter = 0; counter < total; counter++) {
        method_at(counter)->inexact = INEXACT_NOT;
        method_at(counter)->has_probes = false;
    }
}

bool counted_may_want_class(bool is_of_jdk)
{
    return wants_jdk || !is_of_jdk;
}

bool counted_wants(const JvmMethod *method)
{
    if (rules->count == 0)
        return true;
    char *package = jvm_package_name(method->class_signature);
    char *type = jvm_type_name(method->class_signature);
    char *full_name = jvm_method_name(method, false);
    const char *dot = type ? strrchr(type, '.') : NULL;
    bool wants = !package || !type || !full_name ||
                 filter_accepts(rules, &(FilterSubject){"", package, dot ? dot + 1 : type,
                                                        method->name, full_name});
    free(package);
    free(type);
    free(full_name);
    return wants;
}

static const char *keep(const char *text)
{
    char *copy = arena_take(&arena, strlen(text) + 1);
    return copy ? strcpy(copy, text) : "";
}

static uint32_t add_new(const JvmMethod *method, bool is_bridge)
{
    if (total == MOST_COUNTERS) {
        status_fail("the program has more than 2,097,152 methods of different names", 0);
        return NO_COUNTER;
    }
    CountedMethod **group = &groups[total / PAGE_COUNTERS];
    if (!*group && !(*group = arena_take(&arena, PAGE_COUNTERS * sizeof **group)))
        return NO_COUNTER;
    const char *last_class = total ? method_at(total - 1)->names.class_signature : "";
    bool has_same_class = strcmp(last_class, method->class_signature) == 0;
    *method_at(total) =
        (CountedMethod){{has_same_class ? last_class : keep(method->class_signature),
                         keep(method->name), keep(method->descriptor)},
                        is_bridge};
    return total++;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return hash_bytes(text, strlen(text), seed);
}

static uint64_t key_of_method(const JvmMethod *method)
{
    uint64_t of_class = hash_text(method->class_signature, 0);
    return hash_text(method->descriptor, hash_text(method->name, of_class)) | 1;
}

uint32_t counted_find(const JvmMethod *method)
{
    return key_map_get(&counters_by_names, key_of_method(method)).id - 1;
}

uint32_t counted_add(const JvmMethod *method, bool is_bridge)
{
    uint64_t key = key_of_method(method);
    agent_lock();
    uint32_t counter = key_map_get(&counters_by_names, key).id - 1;
    if (counter == NO_COUNTER && (counter = add_new(method, is_bridge)) != NO_COUNTER)
        key_map_put(&counters_by_names, key, (KeyValue){counter + 1});
    agent_unlock();
    return counter;
}

void counted_mark_inexact(uint32_t counter, InexactReason reason)
{
    if (counter != NO_COUNTER)
        method_at(counter)->inexact = (uint8_t)reason;
}

void counted_mark_probed(uint32_t counter)
{
    method_at(counter)->has_probes = true;
}

uint32_t counted_total(void)
{
    return total;
}

const CountedMethod *counted_at(uint32_t counter)
{
    return method_at(counter);
}
