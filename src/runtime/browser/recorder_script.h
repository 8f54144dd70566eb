/* The modules of web/recorder as one text, which the build makes. */
#pragma once

extern const char recorder_script[];
