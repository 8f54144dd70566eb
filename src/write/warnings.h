#pragma once

#include "model/profile.h"

/* Prints the profile's losses and warnings on `topic` to stderr, after all that stdout has so far.
 */
void say_profile_warnings(const Profile *profile, EventSet topic);
