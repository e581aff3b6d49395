#include "codec.h"

#define ZLIB_CONST
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* zlib's way to ask for the gzip wrapper */
#define GZIP_MEMORY_LEVEL 8
#define ZSTD_LEVEL 2 /* at the default of 3, packing takes most of a run on a GPU */
#define XZ_PRESET 1  /* needs 9 MiB, where the default needs 94 */

struct codec {
    enum compression compression;
    bool encodes;
    bool between_members; /* gzip */
    z_stream gzip;
    gz_header gzip_header;
    ZSTD_DCtx *zstd_decoder;
    ZSTD_CCtx *zstd_encoder;
    lzma_stream xz;
};

enum compression compression_of_bytes(const char *bytes, size_t size)
{
    if (size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0)
        return COMPRESSION_GZIP;
    if (size >= 4 && memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0)
        return COMPRESSION_ZSTD;
    if (size >= 4 && (bytes[0] & 0xf0) == 0x50 && memcmp(bytes + 1, "\x2a\x4d\x18", 3) == 0)
        return COMPRESSION_ZSTD; /* a skippable frame, with which pzstd starts */
    if (size >= 5 && memcmp(bytes, "\3757zXZ", 5) == 0)
        return COMPRESSION_XZ;
    return COMPRESSION_NONE;
}

const char *compression_name(enum compression compression)
{
    static const char *const names[] = {"plain", "gzip", "zstd", "xz"};
    return names[compression];
}

static bool start_decoder(struct codec *codec, uint64_t limit)
{
    if (codec->compression == COMPRESSION_GZIP)
        return inflateInit2(&codec->gzip, GZIP_WINDOW_BITS) == Z_OK;
    if (codec->compression == COMPRESSION_XZ)
        return lzma_stream_decoder(&codec->xz, limit, LZMA_CONCATENATED) == LZMA_OK;
    ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    int window_log = bounds.lowerBound;
    while (window_log < bounds.upperBound && (uint64_t)2 << window_log <= limit)
        window_log++;
    codec->zstd_decoder = ZSTD_createDCtx();
    return codec->zstd_decoder && !ZSTD_isError(ZSTD_DCtx_setParameter(
                                      codec->zstd_decoder, ZSTD_d_windowLogMax, window_log));
}

static bool start_encoder(struct codec *codec)
{
    codec->gzip_header.os = 3; /* Unix, so that every system writes the same bytes */
    if (codec->compression == COMPRESSION_GZIP)
        return deflateInit2(&codec->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                            GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
               deflateSetHeader(&codec->gzip, &codec->gzip_header) == Z_OK;
    if (codec->compression == COMPRESSION_XZ)
        return lzma_easy_encoder(&codec->xz, XZ_PRESET, LZMA_CHECK_CRC64) == LZMA_OK;
    codec->zstd_encoder = ZSTD_createCCtx();
    return codec->zstd_encoder &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(codec->zstd_encoder, ZSTD_c_checksumFlag, 1)) &&
           !ZSTD_isError(
               ZSTD_CCtx_setParameter(codec->zstd_encoder, ZSTD_c_compressionLevel, ZSTD_LEVEL));
}

static struct codec *open_codec(enum compression compression, bool encodes, uint64_t limit)
{
    struct codec *codec = calloc(1, sizeof *codec);
    if (!codec)
        return NULL;
    codec->compression = compression;
    codec->encodes = encodes;
    if (encodes ? start_encoder(codec) : start_decoder(codec, limit))
        return codec;
    codec_close(codec);
    return NULL;
}

struct codec *codec_open_decoder(enum compression compression, uint64_t limit)
{
    return open_codec(compression, false, limit);
}

struct codec *codec_open_encoder(enum compression compression)
{
    return open_codec(compression, true, 0);
}

void codec_close(struct codec *codec)
{
    if (!codec)
        return;
    if (codec->compression == COMPRESSION_GZIP)
        (void)(codec->encodes ? deflateEnd(&codec->gzip) : inflateEnd(&codec->gzip));
    ZSTD_freeDCtx(codec->zstd_decoder);
    ZSTD_freeCCtx(codec->zstd_encoder);
    lzma_end(&codec->xz);
    free(codec);
}

static void advance(struct codec_buffers *buffers, size_t in_left, size_t out_left)
{
    buffers->in += buffers->in_size - in_left;
    buffers->in_size = in_left;
    buffers->out += buffers->out_size - out_left;
    buffers->out_size = out_left;
}

static enum codec_status step_gzip(struct codec *codec, struct codec_buffers *buffers)
{
    z_stream *stream = &codec->gzip;
    if (codec->between_members) {
        /* gzip itself lets zeros pad the end of a file. */
        while (buffers->in_size > 0 && *buffers->in == 0)
            advance(buffers, buffers->in_size - 1, buffers->out_size);
        if (buffers->in_size == 0)
            return CODEC_END;
        inflateReset(stream);
    }
    stream->next_in = (const Bytef *)buffers->in;
    stream->avail_in = (uInt)buffers->in_size;
    stream->next_out = (Bytef *)buffers->out;
    stream->avail_out = (uInt)buffers->out_size;
    int result = codec->encodes ? deflate(stream, buffers->last ? Z_FINISH : Z_NO_FLUSH)
                                : inflate(stream, Z_NO_FLUSH);
    advance(buffers, stream->avail_in, stream->avail_out);
    codec->between_members = result == Z_STREAM_END;
    if (result == Z_STREAM_END)
        return CODEC_END;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return CODEC_MORE;
    return result == Z_MEM_ERROR ? CODEC_NO_MEMORY : CODEC_DAMAGED;
}

static enum codec_status step_zstd(struct codec *codec, struct codec_buffers *buffers)
{
    ZSTD_inBuffer in = {buffers->in, buffers->in_size, 0};
    ZSTD_outBuffer out = {buffers->out, buffers->out_size, 0};
    ZSTD_EndDirective directive = buffers->last ? ZSTD_e_end : ZSTD_e_continue;
    size_t result = codec->encodes ? ZSTD_compressStream2(codec->zstd_encoder, &out, &in, directive)
                                   : ZSTD_decompressStream(codec->zstd_decoder, &out, &in);
    advance(buffers, in.size - in.pos, out.size - out.pos);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result == 0 ? CODEC_END : CODEC_MORE;
    case ZSTD_error_frameParameter_windowTooLarge:
        return CODEC_OVER_LIMIT;
    case ZSTD_error_memory_allocation:
        return CODEC_NO_MEMORY;
    default:
        return CODEC_DAMAGED;
    }
}

static enum codec_status step_xz(struct codec *codec, struct codec_buffers *buffers)
{
    lzma_stream *stream = &codec->xz;
    stream->next_in = (const uint8_t *)buffers->in;
    stream->avail_in = buffers->in_size;
    stream->next_out = (uint8_t *)buffers->out;
    stream->avail_out = buffers->out_size;
    lzma_ret result = lzma_code(stream, buffers->last ? LZMA_FINISH : LZMA_RUN);
    advance(buffers, stream->avail_in, stream->avail_out);
    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return CODEC_MORE;
    case LZMA_STREAM_END:
        return CODEC_END;
    case LZMA_MEMLIMIT_ERROR:
        return CODEC_OVER_LIMIT;
    case LZMA_MEM_ERROR:
        return CODEC_NO_MEMORY;
    default:
        return CODEC_DAMAGED;
    }
}

enum codec_status codec_step(struct codec *codec, struct codec_buffers *buffers)
{
    if (codec->compression == COMPRESSION_GZIP)
        return step_gzip(codec, buffers);
    if (codec->compression == COMPRESSION_ZSTD)
        return step_zstd(codec, buffers);
    return step_xz(codec, buffers);
}
