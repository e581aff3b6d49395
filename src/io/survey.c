#include "survey.h"

#include "scan.h"
#include "unicode.h"

struct split_survey {
    struct io *io;
    struct span text;
    struct survey parts[IO_MAX_THREADS];
};

static const struct survey clean = {.first_malformed = SURVEY_NONE, .first_nul = SURVEY_NONE};

/* Where a piece starts: never within a well-formed character. */
static const char *piece_start(struct span text, size_t piece)
{
    size_t at = min64(piece * STORE_STRIDE, text.size);
    size_t limit = piece == 0 ? 0 : min64(at + 3, text.size);
    while (at < limit && unicode_continues(text.bytes[at]))
        at++;
    return text.bytes + at;
}

static const char *skip_ascii(const char *at, const char *end)
{
    for (; end - at >= SCAN_WIDTH; at += SCAN_WIDTH) {
        unsigned mask = scan_unusual(at);
        if (mask)
            return at + __builtin_ctz(mask);
    }
    while (at < end && (signed char)*at > 0)
        at++;
    return at;
}

static void survey_piece(void *user, size_t piece, size_t lane)
{
    struct split_survey *split = user;
    struct survey found = split->parts[lane];
    const char *at = piece_start(split->text, piece);
    const char *end = piece_start(split->text, piece + 1);
    while (at < end) {
        if ((signed char)*at > 0) {
            at = skip_ascii(at, end);
            continue;
        }
        uint32_t code = 0;
        size_t size = unicode_read(at, end, &code);
        size_t offset = (size_t)(at - split->text.bytes);
        if (size > 1) {
            found.multibyte++;
        } else if (size == 1) {
            found.first_nul = min64(found.first_nul, offset);
        } else {
            found.first_malformed = min64(found.first_malformed, offset);
            found.malformed++;
        }
        at += max64(size, 1);
    }
    split->parts[lane] = found;
    store_trim(&split->io->store);
}

struct survey survey_text(struct io *io, struct span text)
{
    struct split_survey split = {.io = io, .text = text};
    for (size_t i = 0; i < IO_MAX_THREADS; i++)
        split.parts[i] = clean;
    io_run(io, io_walkers(io, text.size), text.size / STORE_STRIDE + 1, survey_piece, &split);
    struct survey all = clean;
    for (size_t i = 0; i < IO_MAX_THREADS; i++) {
        all.first_malformed = min64(all.first_malformed, split.parts[i].first_malformed);
        all.first_nul = min64(all.first_nul, split.parts[i].first_nul);
        all.malformed += split.parts[i].malformed;
        all.multibyte += split.parts[i].multibyte;
    }
    return all;
}
