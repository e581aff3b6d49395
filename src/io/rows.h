/* Writes a text file again, byte for byte, with only some of its rows. Bit i % 8 of byte i / 8 of a
 * selection says whether record i, among those of all shards, stays. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "base/text.h"
#include "input.h"
#include "writer.h"

/* Fails if rows_write could not find the rows again in the bytes of the file. */
bool rows_check(const struct input *input);

/* Whatever is no record, such as the header, stays. A terminal gets UTF-8 without control
 * characters instead. Needs `keep_rows`, and must be all that is written. */
void rows_write(struct writer *writer, const struct input *input, const uint8_t *selection);

/* The same as a part of a longer file: in UTF-8, ending in a line break, with the header only if it
 * `is_first`, and with its folders' keys as further columns. A JSON array can only be the sole
 * part.
 */
bool rows_append(struct writer *writer, const struct input *input, const uint8_t *selection,
                 bool is_first);

/* Writes what must be the same in all parts of such a file. */
void rows_describe_header(const struct input *input, struct text *header);

#endif
