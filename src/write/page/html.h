/* The interactive page: one file that holds its data, style and script, and may load nothing. */
#pragma once

#include "model/page.h"

GString *html_make(const Page *page);

/* Made from web/ by web/embed.cmake. */
extern const char web_template[], web_style[], web_script[];
