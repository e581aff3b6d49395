/* ssjoin-people: invents a customer list in which some people have several rows. Names are as
 * uneven as real ones, relatives share a surname and an address, and a postcode decides its town:
 * those are what make a linker take two people for one. */
#include "common.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: ssjoin-people ROWS PERCENT > FILE.csv\n"
    "About PERCENT of the rows repeat the person of an earlier row, with errors.\n"
    "An id is PERSON-ROW, so two rows are of one person if their ids start alike.\n";

enum {
    GIVEN,
    SURNAME,
    BORN,
    STREET,
    TOWN,
    POSTCODE,
    EMAIL,
    FIELDS
};

#define FIELD_BYTES 64
#define POSTCODES_PER_TOWN 12

typedef char row[FIELDS][FIELD_BYTES];

static bool chance(uint64_t *state, uint32_t percent)
{
    return random_below(state, 100) < percent;
}

/* Below 2 to the `bits`, with each doubling as likely as the last, as under Zipf's law. */
static uint32_t uneven(uint64_t *state, uint32_t least_bits, uint32_t bits)
{
    return random_below(state, 1U << (least_bits + random_below(state, bits - least_bits + 1)));
}

/* The word with this number, of those of a field. */
static char *spell(char *to, uint32_t field, uint32_t number)
{
    static const char *const starts[] = {"b", "br", "c", "ch", "d",  "f", "g", "h", "j",  "k", "l",
                                         "m", "n",  "p", "r",  "sh", "s", "t", "v", "st", "w", ""};
    static const char *const vowels[] = {"a", "e", "i", "o", "u", "a", "e", "ea", "ou", "y"};
    static const char *const ends[] = {"", "", "", "", "n", "r", "l", "s", "t", "ck", "m", "ng"};
    uint64_t state = mix((uint64_t)field << 32 | number);
    for (uint32_t syllables = 2 + chance(&state, 25); syllables > 0; syllables--) {
        to = stpcpy(to, starts[random_below(&state, sizeof starts / sizeof *starts)]);
        to = stpcpy(to, vowels[random_below(&state, sizeof vowels / sizeof *vowels)]);
        to = stpcpy(to, ends[random_below(&state, sizeof ends / sizeof *ends)]);
    }
    return to;
}

static void write_address(row fields, uint64_t *state)
{
    static const char *const kinds[] = {" street", " road", " avenue", " lane"};
    uint32_t town = uneven(state, 3, 13);
    uint32_t postcode = town * POSTCODES_PER_TOWN + random_below(state, POSTCODES_PER_TOWN);
    char *end = fields[STREET] + sprintf(fields[STREET], "%" PRIu32 " ", 1 + uneven(state, 4, 9));
    stpcpy(spell(end, STREET, uneven(state, 7, 16)), kinds[random_below(state, 4)]);
    spell(fields[TOWN], TOWN, town);
    sprintf(fields[POSTCODE], "%05" PRIu32, postcode);
}

static void write_person(row fields, uint64_t person)
{
    uint64_t own = mix(2 * person);
    uint64_t household = chance(&own, 40) ? mix(person / 4 * 2 + 1) : mix(own);
    spell(fields[GIVEN], GIVEN, uneven(&own, 5, 13));
    spell(fields[SURNAME], SURNAME, uneven(&household, 7, 18));
    write_address(fields, &household);
    uint32_t day = random_below(&own, 70 * 12 * 28);
    sprintf(fields[BORN], "%" PRIu32 "-%02" PRIu32 "-%02" PRIu32, 1935 + day / (12 * 28),
            1 + day / 28 % 12, 1 + day % 28);
    fields[EMAIL][0] = '\0';
    if (chance(&own, 60)) {
        char *end = fields[EMAIL] + sprintf(fields[EMAIL], "%.12s.%.12s%" PRIu32 "@", fields[GIVEN],
                                            fields[SURNAME], random_below(&own, 100));
        stpcpy(spell(end, EMAIL, uneven(&own, 1, 6)), ".example");
    }
}

static void mistype(char *text, uint64_t *state)
{
    size_t length = strlen(text);
    if (length < 3)
        return;
    char *at = text + random_below(state, (uint32_t)length - 1);
    char old = *at;
    if (old >= '0' && old <= '9') {
        *at = (char)('0' + random_below(state, 10));
    } else if (chance(state, 40)) {
        *at = (char)('a' + random_below(state, 26));
    } else if (chance(state, 50)) {
        at[0] = at[1];
        at[1] = old;
    } else {
        memmove(at, at + 1, strlen(at));
    }
}

static void add_errors(row fields, uint64_t *state)
{
    if (chance(state, 10))
        write_address(fields, state);
    if (chance(state, 5))
        spell(fields[SURNAME], SURNAME, uneven(state, 7, 18));
    if (chance(state, 5))
        fields[GIVEN][1] = '\0';
    if (chance(state, 3)) {
        char given[FIELD_BYTES];
        memcpy(given, fields[GIVEN], FIELD_BYTES);
        memcpy(fields[GIVEN], fields[SURNAME], FIELD_BYTES);
        memcpy(fields[SURNAME], given, FIELD_BYTES);
    }
    for (uint32_t field = 0; field < FIELDS; field++) {
        if (chance(state, 15))
            mistype(fields[field], state);
        if (chance(state, 10))
            fields[field][0] = '\0';
    }
}

/* A person is numbered as their first row. */
static uint64_t person_of(uint64_t number, uint32_t percent)
{
    uint64_t state = mix(~number);
    while (number > 0 && chance(&state, percent)) {
        number = random_below(&state, (uint32_t)number);
        state = mix(~number);
    }
    return number;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        die_with_usage(usage);
    uint64_t rows = parse_number(argv[1], "ROWS");
    uint64_t percent = parse_number(argv[2], "PERCENT");
    if (rows > UINT32_MAX || percent >= 100)
        die_with_usage(usage);
    puts("id,given_name,surname,born,street,town,postcode,email");
    for (uint64_t number = 0; number < rows; number++) {
        row fields;
        uint64_t person = person_of(number, (uint32_t)percent);
        write_person(fields, person);
        if (person != number)
            add_errors(fields, &(uint64_t){mix(number) + 1});
        printf("%" PRIu64 "-%" PRIu64 ",%s,%s,%s,%s,%s,%s,%s\n", person, number, fields[GIVEN],
               fields[SURNAME], fields[BORN], fields[STREET], fields[TOWN], fields[POSTCODE],
               fields[EMAIL]);
    }
    if (fflush(stdout) || ferror(stdout))
        die("cannot write the rows");
    return 0;
}
