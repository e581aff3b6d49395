#include "link/columns.h"

#include <stdlib.h>

#include "link/arithmetic.h"
#include "link/identifiers.h"
#include "link/mentions.h"

#define SAMPLED_ROWS 2048U
#define SAMPLED_SYMBOLS 256U /* of a value */
#define BINS 4096U
#define FEW_VALUES 32U
#define LONGEST_NAME 40U /* bytes, on average */
#define LONGEST_TITLE 80U
#define LONGEST_PERSONAL_NAME 12U
#define IN_PLACE 1.25 /* the head start of fields that have the same position */

/* What the sample shows of a field. */
struct field_profile {
    u32 bins[BINS]; /* tokens, by a hash */
    u8 seen[BINS];  /* values likewise, in bits */
    enum identifier identifier;
    u32 values;
    u32 distinct;
    u32 with_digits;
    u64 digits;
    u64 bytes;
    u32 emails;
    u32 dates;
    u32 ambiguous;
    u32 votes[2]; /* dates that can only be DAY_FIRST or MONTH_FIRST */
};

static void note_shape(struct field_profile *profile, struct excerpt value)
{
    u64 bit = hash_bytes(value.bytes, value.length, 0) % (8 * BINS);
    u64 digits = 0;
    for (u64 i = 0; i < value.length; i++)
        digits += is_digit(value.bytes[i]);
    profile->values++;
    profile->distinct += !(profile->seen[bit / 8] >> bit % 8 & 1);
    profile->seen[bit / 8] |= (u8)(1U << bit % 8);
    profile->with_digits += digits > 0;
    profile->digits += digits;
    profile->bytes += value.length;
}

static void add_value(struct field_profile *profile, struct key *folded, struct excerpt text,
                      ssjoin_error *error)
{
    u8 digits[DATE_DIGITS];
    u8 symbols[SAMPLED_SYMBOLS + VALUE_TAIL];
    struct date date;
    bool is_date = value_date(folded, text, &date, error) && date_is_possible(date);
    if (!value_fold(folded, text, error) || folded->length == 0)
        return;
    struct excerpt value = {folded->bytes, folded->length};
    note_shape(profile, value);
    profile->emails += is_email_address(text);
    if (is_date) {
        profile->dates++;
        profile->ambiguous += date.is_ambiguous;
        if (date.is_ambiguous && (date.day > 12) != (date.month > 12))
            profile->votes[date.day > 12 ? DAY_FIRST : MONTH_FIRST]++;
        date_write(date, DAY_FIRST, digits);
        value = (struct excerpt){digits, DATE_DIGITS};
    }
    value_close(symbols, value_symbols(value, symbols, SAMPLED_SYMBOLS));
    for (struct tokens t = tokens_of(symbols); next_token(&t);)
        profile->bins[hash_token(&t) % BINS]++;
}

static struct field_profile *sample_fields(const struct link_task *task, const ssjoin_input *input)
{
    struct field_profile *profiles = link_array(task, field_count(input), sizeof *profiles);
    struct key folded = {0};
    u64 rows = min64(input->count, SAMPLED_ROWS);
    for (u32 field = 0; profiles && field < field_count(input); field++)
        for (u64 i = 0; i < rows; i++)
            add_value(&profiles[field], &folded,
                      field_value(task->options, input, field, i * input->count / rows),
                      &task->monitor->error);
    free(folded.bytes);
    for (u32 field = 0; profiles && field < field_count(input); field++)
        if (2 * profiles[field].dates <= profiles[field].values)
            profiles[field].identifier =
                find_identifier(task, field_of(input, field), input->count);
    return profiles;
}

/* The Bhattacharyya coefficient of two fields' tokens. `more`, if not NULL, is added to `x`. */
static double likeness(const struct field_profile *x, const struct field_profile *more,
                       const struct field_profile *y)
{
    double common = 0;
    double totals[2] = {1, 1};
    for (u32 bin = 0; bin < BINS; bin++) {
        double count = x->bins[bin] + (more ? more->bins[bin] : 0);
        common += sqrt(count * y->bins[bin]);
        totals[0] += count;
        totals[1] += y->bins[bin];
    }
    return common / sqrt(totals[0] * totals[1]);
}

struct matching {
    struct field_profile *profiles[2];
    u32 counts[2];
    struct field_plan **fields;
    double *likeness; /* by left and then right field */
    u32 (*pairs)[2];  /* the left and the right field of each column */
};

/* Writes the free fields that are most alike. */
static void find_free_pair(const struct matching *m, u32 pair[2])
{
    double most = -1;
    for (u32 x = 0; x < m->counts[0]; x++) {
        for (u32 y = 0; y < m->counts[1] && m->fields[0][x].column == NONE; y++) {
            if (m->fields[1][y].column == NONE && m->likeness[(u64)x * m->counts[1] + y] > most) {
                most = m->likeness[(u64)x * m->counts[1] + y];
                pair[0] = x;
                pair[1] = y;
            }
        }
    }
}

/* A field that is left over joins the column whose two sides it makes most alike, as a surname
 * joins a given name against a full name. */
static void place_leftover(const struct matching *m, u32 side, u32 field)
{
    double most = 0;
    for (u32 i = 0; i < min64(m->counts[0], m->counts[1]); i++) {
        u32 other = m->pairs[i][!side];
        const struct field_profile *own = &m->profiles[side][m->pairs[i][side]];
        const struct field_profile *theirs = &m->profiles[!side][other];
        double gain =
            likeness(own, &m->profiles[side][field], theirs) - likeness(own, NULL, theirs);
        if (gain > most) {
            most = gain;
            m->fields[side][field].column = m->fields[!side][other].column;
        }
    }
}

/* The columns are numbered as the fields of the input that has fewer. */
static void match_fields(const struct link_task *task, struct matching *m)
{
    u32 fewer = m->counts[1] < m->counts[0];
    m->likeness = link_array(task, (u64)m->counts[0] * m->counts[1], sizeof(double));
    m->pairs = link_array(task, m->counts[fewer], sizeof *m->pairs);
    if (!m->pairs)
        return;
    for (u32 x = 0; x < m->counts[0]; x++)
        for (u32 y = 0; y < m->counts[1]; y++)
            m->likeness[(u64)x * m->counts[1] + y] =
                likeness(&m->profiles[0][x], NULL, &m->profiles[1][y]) * (x == y ? IN_PLACE : 1);
    for (u32 i = 0; i < m->counts[fewer]; i++) {
        u32 pair[2] = {0, 0};
        find_free_pair(m, pair);
        memcpy(m->pairs[pair[fewer]], pair, sizeof pair);
        for (u32 side = 0; side < 2; side++)
            m->fields[side][pair[side]].column = (u32)min64(pair[fewer], MAX_COLUMNS - 1);
    }
    /* An index that has only its text has joined the same fields. */
    for (u32 field = 0; task->source->indexed && m->counts[1] == 1 && field < m->counts[0]; field++)
        m->fields[0][field].column = 0;
    for (u32 field = 0; field < m->counts[!fewer]; field++)
        if (m->fields[!fewer][field].column == NONE && !m->profiles[!fewer][field].identifier)
            place_leftover(m, !fewer, field);
    /* A field that got an empty one, such as a sheet's unused column, is left over too. */
    for (u32 i = 0; i < m->counts[fewer]; i++) {
        const u32 *pair = m->pairs[i];
        for (u32 side = 0; side < 2; side++)
            if (!m->profiles[!side][pair[!side]].values &&
                !m->profiles[side][pair[side]].identifier)
                place_leftover(m, side, pair[side]);
    }
}

/* A bit for each column that can agree only by chance: within one input, codes that never repeat,
 * and across two, counters. *useful gets one for each other column that mostly tells rows apart;
 * without any, the identifiers must stay, or a shared category would make two rows copies. */
static u32 find_identifiers(const struct matching *m, u32 *useful)
{
    u32 counters = 0;
    u32 others = 0;
    for (u32 side = 0; side < 2; side++) {
        for (u32 field = 0; field < m->counts[side]; field++) {
            const struct field_profile *p = &m->profiles[side][field];
            u32 column = m->fields[side][field].column;
            u32 bit = column == NONE ? 0 : 1U << column;
            counters |= p->identifier == COUNTER || m->counts[1] == 0 ? bit : 0;
            others |= p->identifier ? 0 : bit;
            *useful |= 2 * p->distinct > p->values && p->distinct > 1 ? bit : 0;
        }
    }
    *useful &= others | ~counters;
    return counters & ~others;
}

/* `dropped` has a bit for each. */
static void drop_columns(const struct matching *m, u32 dropped, struct link_columns *columns)
{
    for (u32 side = 0; side < 2; side++) {
        for (u32 field = 0; field < m->counts[side]; field++) {
            u32 *column = &m->fields[side][field].column;
            if (*column != NONE)
                *column = dropped >> *column & 1
                              ? NONE
                              : *column - bit_count(dropped & ((1U << *column) - 1));
        }
    }
    columns->count -= bit_count(dropped);
}

/* That no two rows share a contact is what tells namesakes apart, so those stay. */
static void drop_identifiers(const struct matching *m, struct link_columns *columns)
{
    u32 useful = 0;
    u32 identifiers = find_identifiers(m, &useful);
    u32 dropped = 0;
    for (u32 side = 0; side < 2; side++) {
        for (u32 field = 0; field < m->counts[side]; field++) {
            struct field_plan *plan = &m->fields[side][field];
            if (plan->column == NONE || !(identifiers >> plan->column & 1))
                continue;
            plan->is_exact = !useful;
            if (useful && m->profiles[side][field].identifier != UNIQUE_CONTACTS)
                dropped |= 1U << plan->column;
        }
    }
    drop_columns(m, dropped, columns);
}

/* If any field leaves its order in doubt, no date's order can count. */
static void plan_dates(const struct matching *m)
{
    bool in_doubt = false;
    for (u32 side = 0; side < 2; side++) {
        for (u32 field = 0; field < m->counts[side]; field++) {
            const struct field_profile *p = &m->profiles[side][field];
            struct field_plan *plan = &m->fields[side][field];
            plan->has_dates = 2 * p->dates > p->values;
            plan->order = p->votes[MONTH_FIRST] > p->votes[DAY_FIRST] ? MONTH_FIRST : DAY_FIRST;
            in_doubt |= plan->has_dates && p->ambiguous &&
                        p->votes[plan->order] <= 10 * p->votes[!plan->order];
        }
    }
    for (u32 side = 0; in_doubt && side < 2; side++)
        for (u32 field = 0; field < m->counts[side]; field++)
            m->fields[side][field].order = EITHER_FIRST;
}

/* Words, and more than a few categories. */
static bool has_words(const struct field_profile *p)
{
    return 2 * p->digits < p->bytes && p->distinct >= min64(FEW_VALUES, p->values / 2) &&
           !p->identifier;
}

static bool has_short_text(const struct matching *m, u32 field, u32 longest)
{
    if (field >= m->counts[0] || m->fields[0][field].column == NONE)
        return false;
    const struct field_profile *p = &m->profiles[0][field];
    return has_words(p) && p->bytes < (u64)longest * p->values;
}

static bool has_names(const struct matching *m, u32 field, u32 longest)
{
    return has_short_text(m, field, longest) &&
           2 * m->profiles[0][field].with_digits < m->profiles[0][field].values;
}

/* Tables put their names before other words. */
static u32 first_words(const struct matching *m)
{
    u32 field = 0;
    while (field < m->counts[0] && !has_words(&m->profiles[0][field]))
        field++;
    return field;
}

/* A given name is beside its surname. Two sources may spell any other name so differently that a
 * clash says nothing of relatives. */
static u32 find_names(const struct matching *m)
{
    const struct field_plan *plans = m->fields[0];
    u32 field = first_words(m);
    if (has_names(m, field, LONGEST_PERSONAL_NAME) &&
        has_names(m, field + 1, LONGEST_PERSONAL_NAME))
        return 1U << plans[field].column | 1U << plans[field + 1].column;
    return m->counts[1] == 0 && has_short_text(m, field, LONGEST_TITLE) ? 1U << plans[field].column
                                                                        : 0;
}

static bool has_numbers(const struct field_profile *p, const struct field_plan *plan)
{
    return plan->has_dates || 3 * p->digits >= 2 * p->bytes;
}

static bool has_emails(const struct field_profile *p, const struct field_plan *plan)
{
    (void)plan;
    return 2 * p->emails >= p->values;
}

/* A bit for each column of which all fields pass the test. */
static u32 find_columns(const struct matching *m,
                        bool test(const struct field_profile *, const struct field_plan *))
{
    u32 others = 0;
    for (u32 side = 0; side < 2; side++) {
        for (u32 field = 0; field < m->counts[side]; field++) {
            const struct field_plan *plan = &m->fields[side][field];
            if (plan->column != NONE && !test(&m->profiles[side][field], plan))
                others |= 1U << plan->column;
        }
    }
    return ~others;
}

bool plan_columns(const struct link_task *task, struct link_columns *columns)
{
    bool two_inputs = task->source->two_inputs;
    struct matching m = {.fields = columns->fields};
    for (u32 side = 0; side <= two_inputs; side++) {
        const ssjoin_input *input = &task->source->inputs[side];
        m.counts[side] = field_count(input);
        m.profiles[side] = sample_fields(task, input);
        m.fields[side] = link_array(task, m.counts[side], sizeof(struct field_plan));
        if (!m.fields[side])
            return false;
        for (u32 field = 0; field < m.counts[side]; field++)
            m.fields[side][field].column = two_inputs ? NONE : (u32)min64(field, MAX_COLUMNS - 1);
    }
    columns->count = (u32)min64(min64(m.counts[0], m.counts[two_inputs]), MAX_COLUMNS);
    if (two_inputs)
        match_fields(task, &m);
    drop_identifiers(&m, columns);
    if (!two_inputs && has_names(&m, first_words(&m), LONGEST_NAME))
        drop_columns(&m, find_mention_lists(task, m.fields[0], first_words(&m)), columns);
    plan_dates(&m);
    columns->names = find_names(&m);
    columns->numbers = find_columns(&m, has_numbers);
    columns->emails = find_columns(&m, has_emails);
    for (u32 side = 0; side <= two_inputs; side++)
        store_release(task->store, m.profiles[side]);
    return monitor_ok(task->monitor);
}
