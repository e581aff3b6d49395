#include "survey.h"

#include "scan.h"
#include "unicode.h"
#include "workers.h"

struct job {
    struct io *io;
    struct span text;
    struct survey parts[WORKERS_MAX];
};

static const struct survey clean = {.first_malformed = SURVEY_NONE, .first_nul = SURVEY_NONE};

/* Where a piece starts: never within a well-formed character. */
static const char *piece_start(struct span text, size_t piece)
{
    size_t at = io_min(piece * AREA_STRIDE, text.size);
    size_t limit = piece == 0 ? 0 : io_min(at + 3, text.size);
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

static void survey_piece(void *user, size_t piece, size_t worker)
{
    struct job *job = user;
    struct survey found = job->parts[worker];
    const char *at = piece_start(job->text, piece);
    const char *end = piece_start(job->text, piece + 1);
    while (at < end) {
        if ((signed char)*at > 0) {
            at = skip_ascii(at, end);
            continue;
        }
        uint32_t code = 0;
        size_t size = unicode_read(at, end, &code);
        size_t offset = (size_t)(at - job->text.bytes);
        if (size > 1) {
            found.multibyte++;
        } else if (size == 1) {
            found.first_nul = io_min(found.first_nul, offset);
        } else {
            found.first_malformed = io_min(found.first_malformed, offset);
            found.malformed++;
        }
        at += io_max(size, 1);
    }
    job->parts[worker] = found;
    area_trim(job->io);
}

struct survey survey_text(struct io *io, struct span text)
{
    struct job job = {.io = io, .text = text};
    for (size_t i = 0; i < WORKERS_MAX; i++)
        job.parts[i] = clean;
    workers_run(area_walkers(io, text.size), text.size / AREA_STRIDE + 1, survey_piece, &job);
    struct survey all = clean;
    for (size_t i = 0; i < WORKERS_MAX; i++) {
        all.first_malformed = io_min(all.first_malformed, job.parts[i].first_malformed);
        all.first_nul = io_min(all.first_nul, job.parts[i].first_nul);
        all.malformed += job.parts[i].malformed;
        all.multibyte += job.parts[i].multibyte;
    }
    return all;
}
