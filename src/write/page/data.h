/* A page's content as the JSON that web/data.js describes. */
#pragma once

#include "model/page.h"

GString *page_data_make(const Page *page);
