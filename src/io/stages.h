/* The stages of input_read. Each fills its part of the input. */
#ifndef IO_STAGES_H
#define IO_STAGES_H

#include "input.h"

bool raw_load(struct input *input);    /* raw, from the path */
bool raw_unpack(struct input *input);  /* raw again, if it is compressed */
void raw_close(struct input *input);   /* lets go of the file */
bool decode_text(struct input *input); /* text */
bool lines_read(struct input *input);  /* the columns, from plain lines */
bool csv_read(struct input *input);    /* from CSV or TSV */
bool jsonl_read(struct input *input);  /* from JSON Lines, or an array of objects */

#endif
