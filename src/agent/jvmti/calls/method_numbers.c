#include "agent/jvmti/calls/method_numbers.h"

#include "agent/core/status.h"
#include "agent/jvmti/calls/frame_keys.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/naming.h"

uint32_t *method_numbers;

uint32_t *method_numbers_table(void)
{
    static Pages table;
    return method_numbers =
               pages_reserve(&table, sizeof(uint32_t[MOST_COUNTERS])) ? table.bytes : NULL;
}

uint32_t method_numbers_add(uint32_t counter)
{
    uint32_t number = __atomic_load_n(&method_numbers[counter], __ATOMIC_RELAXED);
    if (number)
        return number;
    const CountedMethod *method = counted_at(counter);
    number = naming_add_method(&method->names, method->is_bridge);
    if (number > KEY_NUMBER_MASK) {
        status_fail("its recordings have named more than 16,777,215 methods", 0);
        return 0;
    }
    __atomic_store_n(&method_numbers[counter], number, __ATOMIC_RELEASE);
    return number;
}

void method_numbers_forget(void)
{
    for (uint32_t counter = 0; method_numbers && counter < counted_total(); counter++)
        __atomic_store_n(&method_numbers[counter], 0, __ATOMIC_RELAXED);
}
