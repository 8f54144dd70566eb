#include "agent/coreclr/feature.h"

extern const Feature thread_names_feature;

const Feature *const features[] = {
    &thread_names_feature,
    NULL,
};
