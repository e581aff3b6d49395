/* Tokenization: reads the folded text, and writes to each token slot an id, or NONE.
 *
 * A token's id is its place in an open-addressed table. A hash picks the place; the place holds the
 * position of one occurrence, and the text is compared, so a collision never changes an id. A
 * token of up to three bytes is held in the place itself. Every token's bytes show where it ends,
 * so equal bytes mean equal tokens. */

#define SHORT_TOKEN 0x80000000U

/* The table has mask + 1 places, zeroed. A search gives up after `probes` of them. */
#define TABLE GLOBAL u32 *table, u32 mask, u32 probes

/* Returns what the place holds, after taking it for `key` if it was free. */
INLINE u32 claim(GLOBAL u32 *place, u32 key)
{
    u32 holder = PEEK(place);
    if (holder == 0)
        holder = atomic_cmpxchg(place, 0U, key);
    return holder == 0 ? key : holder;
}

INLINE u32 short_key(u32 bytes, u32 length)
{
    return SHORT_TOKEN | length << 24 | bytes;
}

INLINE u32 short_place(u32 key, u32 mask)
{
    return scale_bits(key * 0x9E3779B1U, mask + 1);
}

INLINE u32 intern_short(TABLE, u32 bytes, u32 length)
{
    u32 key = short_key(bytes, length);
    u32 place = short_place(key, mask);
    for (u32 step = 1; step <= probes; place = (place + step++) & mask)
        if (claim(&table[place], key) == key)
            return place;
    return NONE;
}

INLINE u32 intern_text(TABLE, GLOBAL const u8 *text, u32 start, u32 length)
{
    u32 hash = 0;
    if (length <= 3) {
        for (u32 i = 0; i < length; i++)
            hash |= (u32)text[start + i] << 8 * i;
        return intern_short(table, mask, probes, hash, length);
    }
    for (u32 i = 0; i < length; i++)
        hash = (rotate(hash, 13U) ^ text[start + i]) * 0x9E3779B1U;
    u32 place = mix_bits(hash) & mask;
    for (u32 step = 1; step <= probes; place = (place + step++) & mask) {
        u32 other = claim(&table[place], start);
        if (other == start)
            return place;
        if (other & SHORT_TOKEN)
            continue;
        u32 same = 0;
        while (same < length && text[start + same] == text[other + same])
            same++;
        if (same == length)
            return place;
    }
    return NONE;
}

/* The bytes in the gram that starts at `at`, or 0 if there is none. A record too short for a gram
 * is one token, with its END_OF_RECORD. */
INLINE u32 gram_length(GLOBAL const u8 *text, u32 at, struct grammar grammar)
{
    bool leads = text[at - 1] == END_OF_RECORD;
    if (leads && grammar.spaces && text[at + grammar.spaces] == END_OF_RECORD)
        return 0;
    u32 end = at;
    for (u32 i = 0; i < grammar.length; i++) {
        if (text[end] == END_OF_RECORD)
            return leads ? end + 1 - at : 0;
        end += sequence_length(text[end]);
    }
    /* pg_trgm gives a word two spaces before it, but only one after. */
    if (grammar.spaces == 2 && text[end - 1] == ' ' && text[end - 2] == ' ')
        return 0;
    return end - at;
}

/* Likewise for a run of words, with the space after each. */
INLINE u32 shingle_length(GLOBAL const u8 *text, u32 at, u32 words)
{
    u32 end = at;
    for (u32 i = 0; i < words; i++) {
        if (text[end] == END_OF_RECORD)
            return text[at - 2] == END_OF_RECORD ? end + 1 - at : 0;
        while (text[end] != ' ')
            end++;
        end++;
    }
    return end - at;
}

/* Where the digits of the word at `at` start, after a plus and leading zeros; NONE if it is no
 * unsigned 64-bit integer. */
INLINE u32 integer_start(GLOBAL const u8 *text, u32 at)
{
    if (text[at] == '+' && text[at + 1] != ' ')
        at++;
    while (text[at] == '0' && text[at + 1] != ' ')
        at++;
    u64 value = 0;
    for (u32 i = at; text[i] != ' '; i++) {
        u32 digit = (u32)text[i] - '0';
        if (digit > 9 || value > ULONG_MAX / 10 || value * 10 + digit < digit)
            return NONE;
        value = value * 10 + digit;
    }
    return at;
}

/* For a CPU: writes ids for as long as the trigrams from `text` are ASCII and in their first place,
 * as most are, up to `most` of them. Returns how many. */
INLINE u32 take_known_trigrams(GLOBAL const u8 *text, u32 most, GLOBAL u32 *table, u32 mask,
                               GLOBAL u32 *ids)
{
    u32 three = text[0] << 8 | text[1] << 16;
    size_t count = 0;
    for (; count < most; count++) {
        three = three >> 8 | text[count + 2] << 16;
        u32 place = short_place(short_key(three, 3), mask);
        if (three & 0x808080 || PEEK(&table[place]) != short_key(three, 3))
            break;
        ids[count] = place;
    }
    return (u32)count;
}

/* Takes the segments and offsets of fold_write. Sets STATUS_TABLE_FULL if it needs a larger one. */
KERNEL tokenize(RANGE, GLOBAL const u8 *text, GLOBAL const u64 *offsets, u32 segments,
                GLOBAL const u32 *slot_starts, u32 records, struct grammar grammar, TABLE,
                GLOBAL u32 *tokens, GLOBAL u32 *status)
{
    LOCATE6(text, offsets, slot_starts, table, tokens, status);
    bool grams = grammar.split == SPLIT_GRAMS;
    bool trigrams = grams && grammar.length == 3 && grammar.spaces < 2;
    FOR_EACH (segment) {
        u32 slot = first_slot(offsets, segments, segment);
        u32 end_slot = first_slot(offsets, segments, segment + 1);
        for (u32 at = first_folded_byte(offsets, segment); slot < end_slot; at++) {
            if (grams)
                while (is_continuation(text[at]) || text[at] == END_OF_RECORD)
                    at++;
            else
                while (text[at - 1] != ' ' || text[at] == END_OF_RECORD)
                    at++;
            if (GROUP == 1 && trigrams) {
                u32 taken =
                    take_known_trigrams(text + at, end_slot - slot - 1, table, mask, tokens + slot);
                slot += taken;
                at += taken;
            }
            u32 id;
            u32 three = trigrams ? text[at] | text[at + 1] << 8 | text[at + 2] << 16 : NONE;
            if (!(three & 0x808080)) {
                id = intern_short(table, mask, probes, three, 3);
            } else if (trigrams && text[at + 2] == END_OF_RECORD && text[at - 1] != END_OF_RECORD) {
                /* The usual end of a record, a letter and a space, in one step. */
                tokens[slot++] = NONE;
                if (slot < end_slot && text[at + 1] == ' ') {
                    tokens[slot++] = NONE;
                    at += 2;
                }
                continue;
            } else {
                u32 start = grammar.split == SPLIT_INTS ? integer_start(text, at) : at;
                u32 length = 0;
                if (start == NONE)
                    atomic_min(&status[STATUS_BAD_INTEGER], owner(slot_starts, records, slot));
                else if (grams)
                    length = gram_length(text, at, grammar);
                else
                    length = shingle_length(text, start, grammar.length);
                if (length == 0) {
                    tokens[slot++] = NONE;
                    continue;
                }
                id = intern_text(table, mask, probes, text, start, length);
            }
            if (id == NONE) {
                atomic_or(&status[STATUS_TABLE_FULL], 1U);
                break;
            }
            tokens[slot++] = id;
        }
    }
}

/* Gives an id to each pair of a token and a tag, or NONE if either is NONE. A tag is the number of
 * a repeat, which makes a multiset a set, or a block key, which keeps blocks apart. */
KERNEL tag_tokens(RANGE, GLOBAL const u32 *tokens, GLOBAL const u32 *tags, TABLE, GLOBAL u32 *ids,
                  GLOBAL u32 *status)
{
    LOCATE5(tokens, tags, table, ids, status);
    FOR_EACH (i) {
        u32 token = tokens[i];
        u32 tag = tags[i];
        u32 id = NONE;
        if (token != NONE && tag != NONE) {
            u32 place = mix_bits(mix_bits(token) + tag) & mask;
            for (u32 step = 1; step <= probes && id == NONE; place = (place + step++) & mask) {
                u32 other = claim(&table[place], i + 1) - 1;
                if (tokens[other] == token && tags[other] == tag)
                    id = place;
            }
            if (id == NONE) {
                atomic_or(&status[STATUS_TABLE_FULL], 1U);
                return;
            }
        }
        ids[i] = id;
    }
}
