/* Turns sampling on and off for the whole process. */
#pragma once

/* Starts sampling every thread, those to come too, with this signal; 0 stops it. Under no
 * lock. */
void sampler_use_signal(int signal);
