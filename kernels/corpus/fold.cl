/* Pre-processing: folds flat UTF-8 records, given by their starts, into one text.
 *
 * Work is shared by bytes, not records, so that neither one huge record nor a million empty ones
 * land on one work-item. Record r owns the positions from starts[r] + r, its bytes and at least one
 * more, and a work-item takes a segment of SEGMENT positions. fold_measure counts each segment's
 * folded bytes and token slots; from their scan, fold_write writes the text. That has
 * END_OF_RECORD before the first record and after each. */
#include "corpus/segments.cl"

struct folder {
    GLOBAL u8 *out;
    u32 bytes;
    u32 slots; /* one for each character, or for each word */
    u32 after_space;
};

INLINE void put_byte(struct folder *f, struct grammar grammar, bool write, u32 byte)
{
    u32 space = (byte == ' ') & (grammar.spaces != 0);
    if (space & f->after_space)
        return;
    if (write)
        f->out[f->bytes] = (u8)byte;
    f->bytes++;
    f->slots += ((grammar.split == SPLIT_GRAMS) & !is_continuation(byte)) | f->after_space;
    f->after_space = space;
    if (space & (grammar.spaces == 2)) {
        if (write)
            f->out[f->bytes] = ' ';
        f->bytes++;
        f->slots++;
    }
}

/* For a CPU: put_byte for eight ASCII bytes, with no branch. A space after a space is written over
 * that one. */
INLINE void put_eight(struct folder *f, bool grams, bool write, GLOBAL const u8 *next,
                      GLOBAL const u32 *table)
{
    u32 before = f->bytes;
    u32 words = 0;
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
        u32 byte = table[next[i]];
        u32 space = byte == ' ';
        f->bytes -= space & f->after_space;
        if (write)
            f->out[f->bytes] = (u8)byte;
        f->bytes++;
        words += f->after_space & ~space;
        f->after_space = space;
    }
    f->slots += grams ? f->bytes - before : words;
}

/* Folds ASCII from text[at], which is such, until `stop` at the latest. Returns where it ended. */
INLINE u32 put_ascii(struct folder *f, struct grammar grammar, bool write, GLOBAL const u8 *text,
                     u32 at, u32 stop, GLOBAL const u32 *table)
{
    if (grammar.spaces != 1 || folds_names(grammar.fold)) {
        u32 byte = fold_ascii(table, grammar.fold, text[at]);
        if (byte != NONE)
            put_byte(f, grammar, write, byte);
        return at + 1;
    }
    /* Most text comes here, where the compiler knows the spaces and no character goes. */
    grammar.spaces = 1;
    table += grammar.fold * FOLD_VARIANT_WORDS;
    GLOBAL const u8 *next = text + at;
    for (; GROUP == 1 && next + 8 <= text + stop &&
           !(as_ulong(vload8(0, next)) & 0x8080808080808080UL);
         next += 8)
        put_eight(f, grammar.split == SPLIT_GRAMS, write, next, table);
    for (; next < text + stop && *next < 0x80; next++)
        put_byte(f, grammar, write, table[*next] & 0x7F);
    return (u32)(next - text);
}

INLINE void put_edge(struct folder *f, struct grammar grammar, bool write, u32 length, u32 pad)
{
    if (grammar.spaces)
        put_byte(f, grammar, write, ' ');
    else if (length)
#pragma unroll 1
        for (u32 i = 0; i < grammar.pad; i++)
            put_byte(f, grammar, write, pad);
}

/* For a segment that starts inside a record: moves *at to the first character that the segment
 * owns and that folding keeps, and finds whether a space comes before it. A segment with nothing to
 * write does not look back, so a run of dropped characters is walked only once. If that is too
 * long, the host starts again with raw.kept, which shows where the run begins. */
INLINE bool resume(struct raw_text raw, u32 r, u32 segment, u32 *at, GLOBAL const u32 *table,
                   u32 variant, GLOBAL u32 *status)
{
    GLOBAL const u8 *text = raw.bytes;
    u32 start = raw.starts[r];
    u32 end = record_end(raw, r);
    u32 limit = (segment + 1) * SEGMENT - r;
    if (*at < end) {
        u32 lead = character_start(text, start, *at);
        if (lead < *at)
            *at = min(lead + sequence_length(text[lead]), end);
    }
    u32 back = *at;
    while (*at < min(end, limit) && last_folded(text, *at, end, table, variant) == NONE)
        *at += sequence_length(text[*at]);
    if (raw.kept) {
        u32 run = lower_bound(raw.kept, 0, segment, raw.kept[segment]) * SEGMENT;
        back = min(back, max(run + 4, start + r) - r);
    }
    for (u32 from = back; *at < limit && back > start;) {
        if (!raw.kept && from - back > LONG_WALK) {
            raise_to(&status[STATUS_FAR_RESUME], 1);
            break;
        }
        back = character_start(text, start, back - 1);
        u32 byte = last_folded(text, back, end, table, variant);
        if (byte != NONE)
            return byte == ' ';
    }
    return true;
}

INLINE void fold_segment(struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                         u32 segment, struct folder *f, bool write, GLOBAL u32 *slot_starts,
                         GLOBAL u32 *status)
{
    GLOBAL const u8 *text = raw.bytes;
    u32 position = segment * SEGMENT;
    for (u32 r = record_at(raw, position);
         r < raw.records && raw.starts[r] + r < position + SEGMENT; r++) {
        u32 start = raw.starts[r];
        u32 end = record_end(raw, r);
        u32 limit = position + SEGMENT - r;
        u32 at = start;
        if (start + r >= position) {
            if (write)
                slot_starts[r] = f->slots;
            f->after_space = 0;
            put_edge(f, grammar, write, end - start, '#');
        } else if (position - r <= end) {
            u32 resumed = position - r;
            f->after_space = resume(raw, r, segment, &resumed, table, grammar.fold, status);
            at = resumed;
        } else {
            continue;
        }
        for (u32 stop = min(end, limit); at < stop;) {
            u32 byte = text[at];
            if (byte < 0x80) {
                at = put_ascii(f, grammar, write, text, at, stop, table);
                continue;
            }
            u32 code = decode_utf8(text + at, end - at);
            if (code == NONE) {
                atomic_max(&status[STATUS_BAD_TEXT], ~r);
                break;
            }
            u32 length;
            GLOBAL const u8 *bytes = fold_code(table, grammar.fold, code, text + at, &length);
#pragma unroll 1
            for (u32 i = 0; i < length; i++)
                put_byte(f, grammar, write, bytes[i]);
            at += sequence_length(byte);
        }
        if (end < limit) {
            put_edge(f, grammar, write, end - start, '$');
            if (write)
                f->out[f->bytes] = END_OF_RECORD;
            f->bytes++;
        }
    }
}

/* Writes the bytes of each segment to `counts`, and after them the slots of each. */
KERNEL fold_measure(RANGE, struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                    GLOBAL u64 *counts, GLOBAL u32 *status)
{
    FOR_EACH (segment) {
        struct folder f = {0, 0, 0, 0};
        fold_segment(raw, table, grammar, segment, &f, false, 0, status);
        counts[segment] = f.bytes;
        counts[raw.segments + segment] = f.slots;
    }
}

/* Writes the padded text, and where each record's token slots start (one more than records). */
KERNEL fold_write(RANGE, struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                  GLOBAL const u64 *offsets, GLOBAL u8 *folded, GLOBAL u32 *slot_starts,
                  GLOBAL u32 *status)
{
    FOR_EACH (segment) {
        struct folder f = {folded, first_folded_byte(offsets, segment),
                           first_slot(offsets, raw.segments, segment), 0};
        fold_segment(raw, table, grammar, segment, &f, true, slot_starts, status);
        if (segment == raw.segments - 1) {
            slot_starts[raw.records] = f.slots;
            folded[0] = END_OF_RECORD;
#pragma unroll 1
            for (u32 i = 0; i < PADDING; i++)
                folded[f.bytes + i] = END_OF_RECORD;
        }
    }
}
