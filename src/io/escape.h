/* Writes users' text so that it stays text. */
#ifndef IO_ESCAPE_H
#define IO_ESCAPE_H

#include "writer.h"

enum escape_style {
    ESCAPE_TSV,          /* \t, \n, \r and \\, and \xNN for other controls */
    ESCAPE_CSV,          /* doubles quotes */
    ESCAPE_CSV_TERMINAL, /* and controls but tabs and line feeds are escaped */
    ESCAPE_JSON,
    ESCAPE_TERMINAL /* only controls, but for tabs and line ends */
};

#define ESCAPE_MAX 6 /* the most bytes that one character becomes */

/* Writes the character at `*at`, steps over it, and returns the end of what it wrote. */
char *escape_character(char *out, const char **at, const char *end, enum escape_style style);

void escape_text(struct writer *writer, struct span text, enum escape_style style);

/* A whole cell of a report, with any quotes that it needs. A CSV cell is never a formula. */
void escape_cell(struct writer *writer, struct span text, enum file_format format);

/* The same for an id, which stays as it is unless a spreadsheet would run it. */
void escape_id(struct writer *writer, struct span text, enum file_format format);

#endif
