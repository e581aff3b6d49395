/* The Python process that reads and writes Parquet for an io: ssjoin_cl/_parquet_helper.py.
 *
 * The two take turns on a socket. A request and its reply are each a run of frames and then an end,
 * which in a reply may carry a failure. A frame is its kind and its size, as two 64-bit numbers in
 * the machine's order, and then its bytes. Failures go to the io, and leave the helper unusable. */
#ifndef IO_HELPER_H
#define IO_HELPER_H

#include "io.h"
#include "span.h"

#define HELPER_ADVICE                                                                              \
    "Parquet needs PyArrow, and so the ssjoin-cl command that comes with the Python package; "     \
    "install that with `pip install .` in the source folder"

/* Whether the command was started by the Python package. */
bool helper_exists(void);

/* Adds a frame to the request. The first one starts the process. */
bool helper_send(struct io *io, struct span frame);
bool helper_send_string(struct io *io, const char *text);

/* `frame` is aligned for numbers, and valid during the call. */
typedef bool helper_frame_fn(void *user, struct span frame);

/* Ends the request, and hands over each frame of the reply. */
bool helper_ask(struct io *io, helper_frame_fn *on_frame, void *user);

#endif
