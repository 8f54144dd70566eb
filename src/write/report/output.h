/* The forms that a report can take. Add one to `output_formats`. */
#pragma once

#include "model/report.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    gboolean colour;
    guint width; /* of the terminal, to which names are shortened; 0 keeps them whole */
} Output;

typedef struct {
    const char *name;
    void (*write)(const Report *report, const Output *output);
    gboolean is_for_people;  /* shows a screenful unless told otherwise */
    gboolean holds_warnings; /* else the caller prints them */
} OutputFormat;

extern const OutputFormat output_formats[];
extern const size_t output_format_count;

void write_text(const Report *report, const Output *output);
void write_json(const Report *report, const Output *output);
void write_tsv(const Report *report, const Output *output);
