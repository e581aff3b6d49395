/* Pre-processing: folds flat UTF-8 records, given by starts and lengths, into one text.
 *
 * Work is shared by bytes, not records, so that neither one huge record nor a million empty ones
 * land on one work-item. Record r owns the positions from starts[r] + r, its bytes and at least one
 * more, and a work-item takes a segment of SEGMENT positions. fold_measure counts each segment's
 * folded bytes and token slots; from their scan, fold_write writes the text. That has
 * END_OF_RECORD before the first record and after each. */

#define RECORDS                                                                                    \
    GLOBAL const u8 *text, GLOBAL const u32 *starts, GLOBAL const u32 *lengths, u32 records,       \
        u32 segments, GLOBAL const u32 *table, struct grammar grammar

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

/* Folds ASCII from text[at], which is such, until `stop` at the latest. Returns where it ended. */
INLINE u32 put_ascii(struct folder *f, struct grammar grammar, bool write, GLOBAL const u8 *text,
                     u32 at, u32 stop, GLOBAL const u32 *table)
{
    if (grammar.spaces != 1) {
        put_byte(f, grammar, write, fold_ascii(table, grammar.fold, text[at]));
        return at + 1;
    }
    /* Most text comes here, where the compiler knows the grammar's spaces. */
    grammar.spaces = 1;
    table += grammar.fold * FOLD_VARIANT_WORDS;
    GLOBAL const u8 *next = text + at;
    for (; next < text + stop && *next < 0x80; next++)
        put_byte(f, grammar, write, table[*next] & 0x7F);
    return (u32)(next - text);
}

INLINE void put_edge(struct folder *f, struct grammar grammar, bool write, u32 length, u32 pad)
{
    if (grammar.spaces)
        put_byte(f, grammar, write, ' ');
    else if (length)
        for (u32 i = 0; i < grammar.pad; i++)
            put_byte(f, grammar, write, pad);
}

/* The start of the character that covers text[at]. */
INLINE u32 character_start(GLOBAL const u8 *text, u32 start, u32 at)
{
    u32 lead = at;
    while (lead > start && at - lead < 3 && is_continuation(text[lead]))
        lead--;
    return lead + sequence_length(text[lead]) > at ? lead : at;
}

/* The last byte that the character at text[at] becomes, or NONE. */
INLINE u32 last_folded(GLOBAL const u8 *text, u32 at, u32 end, GLOBAL const u32 *table, u32 variant)
{
    if (text[at] < 0x80)
        return fold_ascii(table, variant, text[at]);
    u32 code = decode_utf8(text + at, end - at);
    if (code == NONE)
        return 0;
    u32 length;
    GLOBAL const u8 *bytes = fold_code(table, variant, code, text + at, &length);
    return length ? bytes[length - 1] : NONE;
}

/* For a segment that starts inside a record: moves *at to the first character that the segment
 * owns and that folding keeps, and finds whether a space comes before it. A segment with nothing to
 * write does not look back, so a long run of dropped characters is walked only once. */
INLINE bool resume(GLOBAL const u8 *text, u32 start, u32 end, u32 limit, u32 *at,
                   GLOBAL const u32 *table, u32 variant)
{
    if (*at < end) {
        u32 lead = character_start(text, start, *at);
        if (lead < *at)
            *at = min(lead + sequence_length(text[lead]), end);
    }
    u32 back = *at;
    while (*at < min(end, limit) && last_folded(text, *at, end, table, variant) == NONE)
        *at += sequence_length(text[*at]);
    while (*at < limit && back > start) {
        back = character_start(text, start, back - 1);
        u32 byte = last_folded(text, back, end, table, variant);
        if (byte != NONE)
            return byte == ' ';
    }
    return true;
}

INLINE void fold_segment(RECORDS, u32 segment, struct folder *f, bool write,
                         GLOBAL u32 *slot_starts, GLOBAL u32 *status)
{
    u32 position = segment * SEGMENT;
    u32 r = 0;
    for (u32 count = records; count > 1; count -= count / 2) {
        u32 middle = r + count / 2;
        r = starts[middle] + middle <= position ? middle : r;
    }
    for (; r < records && starts[r] + r < position + SEGMENT; r++) {
        u32 start = starts[r];
        u32 end = start + lengths[r];
        u32 limit = position + SEGMENT - r;
        u32 at = start;
        if (start + r >= position) {
            if (write)
                slot_starts[r] = f->slots;
            f->after_space = 0;
            put_edge(f, grammar, write, end - start, '#');
        } else if (position - r <= end) {
            u32 resumed = position - r;
            f->after_space = resume(text, start, end, limit, &resumed, table, grammar.fold);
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
                atomic_min(&status[STATUS_BAD_TEXT], r);
                break;
            }
            u32 length;
            GLOBAL const u8 *bytes = fold_code(table, grammar.fold, code, text + at, &length);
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
KERNEL fold_measure(RANGE, RECORDS, GLOBAL u64 *counts, GLOBAL u32 *status)
{
    LOCATE6(text, starts, lengths, table, counts, status);
    FOR_EACH (segment) {
        struct folder f = {0, 0, 0, 0};
        fold_segment(text, starts, lengths, records, segments, table, grammar, segment, &f, false,
                     0, status);
        counts[segment] = f.bytes;
        counts[segments + segment] = f.slots;
    }
}

INLINE u32 first_folded_byte(GLOBAL const u64 *offsets, u32 segment)
{
    return (u32)offsets[segment] + 1;
}

INLINE u32 first_slot(GLOBAL const u64 *offsets, u32 segments, u32 segment)
{
    return (u32)(offsets[segments + segment] - offsets[segments]);
}

/* Writes the padded text, and where each record's token slots start (one more than records). */
KERNEL fold_write(RANGE, RECORDS, GLOBAL const u64 *offsets, GLOBAL u8 *folded,
                  GLOBAL u32 *slot_starts, GLOBAL u32 *status)
{
    LOCATE8(text, starts, lengths, table, offsets, folded, slot_starts, status);
    FOR_EACH (segment) {
        struct folder f = {folded, first_folded_byte(offsets, segment),
                           first_slot(offsets, segments, segment), 0};
        fold_segment(text, starts, lengths, records, segments, table, grammar, segment, &f, true,
                     slot_starts, status);
        if (segment == segments - 1) {
            slot_starts[records] = f.slots;
            folded[0] = END_OF_RECORD;
            for (u32 i = 0; i < PADDING; i++)
                folded[f.bytes + i] = END_OF_RECORD;
        }
    }
}
