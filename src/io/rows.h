/* Writes an input again, byte for byte, without some of its rows. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "writer.h"

/* Record i is bit i % 8 of byte i / 8. */
static inline bool rows_is_marked(const unsigned char *marks, uint64_t record)
{
    return marks[record / 8] >> record % 8 & 1U;
}

static inline void rows_mark(unsigned char *marks, uint64_t record)
{
    marks[record / 8] |= (unsigned char)(1U << record % 8);
}

/* Fails if rows_write could not find the rows again in the bytes of the file. */
bool rows_check(const struct input *input);

/* Leaves out the records whose mark equals `dropped`. Whatever is no record, such as the header,
 * stays. A terminal gets UTF-8 without control characters instead. Needs `keep_rows`. */
void rows_write(struct writer *writer, const struct input *input, const unsigned char *marks,
                bool dropped);

/* The same as a part of a longer file: in UTF-8, ending in a line break, and with the header only
 * if it `is_first`. A JSON array can only be the sole part. */
void rows_append(struct writer *writer, const struct input *input, const unsigned char *marks,
                 bool dropped, bool is_first);

/* The text up to the end of a table's header, without the line break. */
struct span rows_header(const struct input *input);

#endif
