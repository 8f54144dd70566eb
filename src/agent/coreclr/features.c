#include "agent/coreclr/feature.h"

extern const Feature naming_feature;
extern const Feature thread_names_feature;

const Feature *const features[] = {
    &thread_names_feature,
    &naming_feature, /* last, so that the others can still name what is being unloaded */
    NULL,
};
