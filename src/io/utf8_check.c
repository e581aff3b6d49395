#include "utf8_check.h"

#include "base/unicode.h"
#include "scan.h"

struct utf8_check {
    struct io *io;
    struct span text;
    size_t invalid[IO_MAX_THREADS]; /* the first that each thread found */
};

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

static void check_piece(void *user, size_t piece, size_t thread)
{
    struct utf8_check *check = user;
    if (check->invalid[thread] < check->text.size)
        return;
    const char *at = piece_start(check->text, piece);
    const char *end = piece_start(check->text, piece + 1);
    while (at < end) {
        if ((signed char)*at > 0) {
            at = skip_ascii(at, end);
            continue;
        }
        uint32_t code = 0;
        size_t size = unicode_read(at, end, &code);
        if (size == 0) {
            check->invalid[thread] = (size_t)(at - check->text.bytes);
            break;
        }
        at += size;
    }
    store_trim(&check->io->store);
}

size_t utf8_find_invalid(struct io *io, struct span text)
{
    struct utf8_check check = {.io = io, .text = text};
    for (size_t i = 0; i < IO_MAX_THREADS; i++)
        check.invalid[i] = text.size;
    io_run(io, io_threads_for(io, text.size), text.size / STORE_STRIDE + 1, check_piece, &check);
    size_t first = text.size;
    for (size_t i = 0; i < IO_MAX_THREADS; i++)
        first = min64(first, check.invalid[i]);
    return first;
}
