#include "agent/coreclr/stacks/late_names.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/core/os/pages.h"
#include "agent/core/status.h"
#include "agent/core/trace/names.h"
#include "agent/coreclr/names/naming.h"
#include "agent/coreclr/rounds.h"

#include <pthread.h>

typedef struct {
    uintptr_t address;
    uint32_t number;
} Unnamed;

static KeyMap numbers;
/* Under the agent's lock. */
static Pages unnamed;
static size_t unnamed_count;
/* Code is not freed while its name is being asked for. */
static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;

uint32_t late_names_find(uintptr_t key)
{
    return key_map_get(&numbers, key).id;
}

uint32_t late_names_number(const ManagedCode *code)
{
    uint32_t number = late_names_find(code->key);
    if (number)
        return number;
    agent_lock();
    number = late_names_find(code->key);
    if (!number && pages_reserve(&unnamed, (unnamed_count + 1) * sizeof(Unnamed))) {
        number = names_reserve(RECORD_METHOD);
        ((Unnamed *)unnamed.bytes)[unnamed_count++] = (Unnamed){code->method_begin, number};
        key_map_put(&numbers, code->key, (KeyValue){.id = number});
    }
    agent_unlock();
    rounds_wake();
    return number;
}

static bool take_unnamed(Unnamed *taken)
{
    agent_lock();
    bool has_one = unnamed_count > 0;
    if (has_one)
        *taken = ((Unnamed *)unnamed.bytes)[--unnamed_count];
    agent_unlock();
    return has_one;
}

void late_names_catch_up(void)
{
    pthread_mutex_lock(&naming);
    for (Unnamed code; take_unnamed(&code);) {
        ClrFunction function = status_is_recording() ? clr_function_at(code.address) : 0;
        Field fields[] = {field_number(code.number),
                          field_number(function ? naming_function(function) : 0)};
        names_add(RECORD_SAME_METHOD, fields, FIELD_COUNT(fields));
    }
    pthread_mutex_unlock(&naming);
}

void late_names_forget(uintptr_t key)
{
    if (!late_names_find(key))
        return;
    late_names_catch_up();
    key_map_forget(&numbers, key);
}

void late_names_forget_all(void)
{
    late_names_catch_up();
    key_map_forget_all(&numbers);
}
