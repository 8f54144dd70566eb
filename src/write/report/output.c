#include "write/report/output.h"

const OutputFormat output_formats[] = {
    {"text", write_text, .is_for_people = TRUE},
    {"json", write_json, .holds_warnings = TRUE},
    {"tsv", write_tsv, .holds_warnings = FALSE},
};

const size_t output_format_count = G_N_ELEMENTS(output_formats);
