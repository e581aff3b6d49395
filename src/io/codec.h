/* gzip, zstd and xz streams behind one interface. */
#ifndef IO_CODEC_H
#define IO_CODEC_H

#include "format.h"
#include "io.h"

struct codec;

/* A step moves the pointers on, and lowers the sizes, by what it reads and writes. */
struct codec_buffers {
    const char *in;
    size_t in_size; /* under 4 GiB, like out_size */
    char *out;
    size_t out_size;
    bool last; /* no input follows this */
};

enum codec_status {
    CODEC_MORE, /* call again */
    CODEC_END,  /* the input so far is a whole number of streams, and all their output is out */
    CODEC_DAMAGED,
    CODEC_OVER_LIMIT,
    CODEC_NO_MEMORY
};

enum compression compression_of_bytes(const char *bytes, size_t size);
const char *compression_name(enum compression compression);

/* Both return NULL if memory runs out. `limit` bounds the decoder's memory. */
struct codec *codec_open_decoder(enum compression compression, uint64_t limit);
struct codec *codec_open_encoder(enum compression compression);

enum codec_status codec_step(struct codec *codec, struct codec_buffers *buffers);

/* `codec` may be NULL. */
void codec_close(struct codec *codec);

#endif
