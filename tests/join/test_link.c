/* What a link promises. Its scores may improve, so none is pinned. */
#include <math.h>

#include "link/arithmetic.h"
#include "link/dates.h"
#include "support/trial.h"

#define MAX_FIELDS 8

/* Rows have their fields between bars. */
struct test_table {
    struct texts texts;
    struct strings fields[MAX_FIELDS];
    ssjoin_column columns[MAX_FIELDS];
    u32 width;
};

static void add_row(struct test_table *table, const char *row)
{
    strings_add(&table->texts.records, row, strlen(row));
    for (u32 field = 0;; field++, row++) {
        size_t length = strcspn(row, "|");
        strings_add(&table->fields[field], row, length);
        table->width = field + 1;
        row += length;
        if (!*row)
            return;
    }
}

static struct test_table table_of(const char *const *rows, size_t count)
{
    struct test_table table = {0};
    for (size_t i = 0; i < count; i++)
        add_row(&table, rows[i]);
    return table;
}

#define TABLE(...)                                                                                 \
    table_of((const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static ssjoin_input table_input(struct test_table *table)
{
    ssjoin_input input = texts_input(&table->texts);
    for (u32 field = 0; field < table->width; field++)
        table->columns[field] = strings_column(&table->fields[field]);
    input.fields = table->columns;
    input.field_count = table->width;
    return input;
}

static void table_free(struct test_table *table)
{
    texts_free(&table->texts);
    for (u32 field = 0; field < table->width; field++)
        texts_free(&(struct texts){.records = table->fields[field]});
}

/* Each row's `details` is its probability. */
static int take_links(void *rows, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        rows_add(rows, (struct plain_row){batch->left[i], batch->right[i], batch->similarity[i],
                                          batch->confidence[i]});
    return 0;
}

static bool try_link(struct trial *trial, struct test_table *left, struct test_table *right)
{
    ssjoin_input inputs[2] = {table_input(left), table_input(right ? right : left)};
    ssjoin_options options = trial->options;
    options.struct_size = sizeof options;
    options.flags |= SSJOIN_LINK;
    options.on_batch = take_links;
    options.user = &trial->rows;
    return run_join(trial->devices, 1, inputs, right ? inputs + 1 : NULL, &options, &trial->report,
                    &trial->error);
}

static struct trial link_of(void **state, struct test_table *left, struct test_table *right,
                            ssjoin_options options)
{
    struct trial trial = {{*state}, .options = options};
    if (!try_link(&trial, left, right))
        fail_msg("%s", trial.error.message);
    return trial;
}

/* `partners` has for each left record the digit of its last row's right, or a dash. */
static void expect(void **state, struct test_table *left, struct test_table *right,
                   ssjoin_options options, const char *partners)
{
    char found[16] = {0};
    struct trial trial = link_of(state, left, right, options);
    memset(found, '-', left->texts.records.count);
    for (size_t i = 0; i < trial.rows.count; i++)
        found[trial.rows.at[i].left] = (char)('0' + trial.rows.at[i].right);
    assert_string_equal(found, partners);
    trial_free(&trial);
}

static const ssjoin_options pairs = {0};
static const ssjoin_options one_to_one = {.answer = SSJOIN_ANSWER_ONE_TO_ONE};
static const ssjoin_options clusters = {.answer = SSJOIN_ANSWER_CLUSTERS};

/* ---- Invented people ---- */

struct word {
    char letters[16];
};

static struct word word_of(u64 kind, u64 number)
{
    struct word word = {0};
    u64 bits = mix64(kind << 32 | number);
    for (u32 i = 0; i < 7; i++, bits /= 20)
        word.letters[i] = (i % 2 ? "aeiou" : "bcdfghjklmnprstvwxyz")[bits % (i % 2 ? 5 : 20)];
    return word;
}

/* Those of a `household` share their surname and address. */
static void add_person(struct test_table *table, u64 person, u64 household, bool has_typo,
                       const char *more)
{
    char row[200];
    struct word given = word_of(1, mix64(person + 1) % 200);
    if (has_typo)
        given.letters[1 + person % 5] = 'q';
    snprintf(row, sizeof row, "%s|%s|%u %s street|%s%s", given.letters,
             word_of(2, mix64(~household) % 900).letters, (unsigned)(household % 90),
             word_of(3, household).letters, word_of(4, household % 30).letters, more);
    add_row(table, row);
}

static struct test_table people(u32 first, u32 count, bool has_typos)
{
    struct test_table table = {0};
    for (u32 person = first; person < first + count; person++)
        add_person(&table, person, person, has_typos, "");
    return table;
}

/* ---- Tests ---- */

static void three_rows_are_enough(void **state)
{
    struct test_table left = TABLE("Harbour Light Bakery|Portsmouth", "Quill and Ink|Leeds",
                                   "Harbour Lights Bakery Ltd|Portsmouth");
    struct test_table right = TABLE("Elm Cafe|York", "Quill & Ink|Leeds", "Oak Inn|Ely");
    expect(state, &left, NULL, clusters, "010");
    expect(state, &left, &right, pairs, "-1-");
    expect(state, &right, NULL, pairs, "---");
    table_free(&left);
    table_free(&right);
}

static void copies_are_not_each_others_rivals(void **state)
{
    struct test_table left = TABLE("Oak Inn Ely", "Quill", "oak inn ely", "", "OAK INN, ELY");
    struct test_table right = TABLE("Elm Cafe", "The Oak Inn Ely", "", "the oak inn ely");
    expect(state, &left, &right, pairs, "1-1-1");
    expect(state, &left, &right, one_to_one, "1-3--");
    expect(state, &left, NULL, clusters, "01030");
    expect(state, &left, NULL, one_to_one, "2----");
    table_free(&left);
    table_free(&right);
}

static void a_high_score_among_equally_good_ones_is_not_believed(void **state)
{
    struct test_table left =
        TABLE("2031 Northern League season", "Harbour Lights Ltd", "1995 northern league (season)",
              "2032 Northern League season", "2033 Northern League season");
    struct test_table right =
        TABLE("1994 Northern League season", "1995 Northern League season",
              "1996 Northern League season", "1997 Northern League season", "Harbor Lights Ltd");
    expect(state, &left, &right, pairs, "-41--");
    table_free(&left);
    table_free(&right);
}

static void blocks_keep_rows_apart_unless_any_key_agrees(void **state)
{
    struct test_table left = TABLE("oak inn", "oak inn", "oak inn");
    struct test_table right = TABLE("Oak Inn", "Oak Inn", "Oak Inn");
    left.texts.keys[0] = TEXTS("ely", "rye", "").records;
    right.texts.keys[0] = TEXTS("", "Rye", "Ely").records;
    left.texts.key_count = right.texts.key_count = 1;
    expect(state, &left, &right, pairs, "21-");
    left.texts.keys[1] = TEXTS("1", "2", "3").records;
    right.texts.keys[1] = TEXTS("3", "4", "5").records;
    left.texts.key_count = right.texts.key_count = 2;
    expect(state, &left, &right, pairs, "---");
    expect(state, &left, &right, (ssjoin_options){.flags = SSJOIN_ANY_KEY}, "210");
    table_free(&left);
    table_free(&right);
}

static void a_requirement_rules_out_the_best_and_leaves_the_next(void **state)
{
    struct test_table left = TABLE("Harbour Light Bakery", "Quill and Ink", "Quill and Ink");
    struct test_table right =
        TABLE("Harbour Light Bakery", "Harbour Lights Bakery", "Quill and Ink");
    left.texts.values[0] = TEXTS("1950", "", "").records;
    right.texts.values[0] = TEXTS("2004", "1951", "1990").records;
    ssjoin_options options = {.requirements = &(ssjoin_requirement){SSJOIN_EDITS, "1"},
                              .requirement_count = 1};
    expect(state, &left, &right, pairs, "022");
    expect(state, &left, &right, options, "1--");
    options.answer = SSJOIN_ANSWER_CLUSTERS;
    expect(state, &left, NULL, options, "012");
    options.may_be_missing = 1;
    expect(state, &left, NULL, options, "011");
    table_free(&left);
    table_free(&right);
}

static void values_meet_in_other_columns_and_spellings(void **state)
{
    struct test_table left = TABLE("Ann|Lee|1990-03-25", "Ann|Lee|1971-11-02", "Tom|Ray|1964-07-30",
                                   "Tom|Ray|1988-12-14");
    struct test_table right = TABLE("14/12/1988|Ray Tom", "2 Nov 1971|Ann Lee",
                                    "25.03.1990|Lee, Ann", "July 30th, 1964|Tom Ray");
    expect(state, &left, &right, pairs, "2130");
    expect(state, &right, &left, pairs, "3102");
    table_free(&left);
    table_free(&right);
}

static void dates_have_one_spelling(void **state)
{
    (void)state;
    const struct {
        const char *text;
        enum date_order order;
        const char *digits; /* NULL if it is no date */
    } cases[] = {
        {"1990 03 05", DAY_FIRST, "19900305"},     {"19900305", MONTH_FIRST, "19900305"},
        {"5 3 1990", DAY_FIRST, "19900305"},       {"3 5 90", MONTH_FIRST, "19900305"},
        {"3 25 1990", DAY_FIRST, "19900325"},      {"5 3 1990", EITHER_FIRST, "19900305"},
        {"1990 05 03", EITHER_FIRST, "19900305"},  {"05mar04", MONTH_FIRST, "20040305"},
        {"march 5th 1990", DAY_FIRST, "19900305"}, {"1990 03 05t00 00 00z", DAY_FIRST, "19900305"},
        {"1990 03 05 10 30", DAY_FIRST, NULL},     {"555 010 1990", DAY_FIRST, NULL},
        {"5 main 1990", DAY_FIRST, NULL},          {"55512345", DAY_FIRST, NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct date date;
        u8 digits[DATE_DIGITS];
        bool is_date =
            date_read((struct excerpt){(const u8 *)cases[i].text, strlen(cases[i].text)}, &date);
        if (is_date != (cases[i].digits != NULL))
            fail_msg("%s", cases[i].text);
        if (!is_date)
            continue;
        date_write(date, cases[i].order, digits);
        assert_memory_equal(digits, cases[i].digits, DATE_DIGITS);
    }
}

static void logarithms_and_powers_are_near_those_of_libm(void **state)
{
    (void)state;
    for (int step = -4000; step <= 4000; step++) {
        double x = step / 97.;
        assert_true(fabs(exp_2(x) / exp2(x) - 1) < 1e-6);
        assert_true(fabs(log_2(exp2(x)) - x) < 1e-6);
        assert_true(fabs(tempered(x) - asinh(x / 4)) < 1e-6);
    }
}

static void few_strangers_are_linked_and_few_partners_are_missed(void **state)
{
    struct test_table right = people(0, 1000, false);
    for (u32 partnered = 0; partnered <= 500; partnered += 100) {
        struct test_table left = people(1000 - partnered, 500, true);
        struct trial trial = link_of(state, &left, &right, pairs);
        u32 wrong = 0;
        for (size_t i = 0; i < trial.rows.count; i++)
            wrong += trial.rows.at[i].right != trial.rows.at[i].left + 1000 - partnered;
        assert_in_range(wrong, 0, 25);
        assert_int_equal(trial.rows.count - wrong, partnered);
        assert_true(partnered % 500 || wrong <= 2);
        trial_free(&trial);
        table_free(&left);
    }
    table_free(&right);
}

static const char *useless_value(u32 kind, u32 row, char text[32])
{
    if (kind == 2)
        snprintf(text, 32, "|C%05u", row);
    else
        snprintf(text, 32, "|%08x", (unsigned)mix64(row + 1));
    return kind == 0 ? "|" : kind == 1 ? "|Acme Holdings" : text;
}

/* An empty column, a constant one, a counter, and unique codes. */
static void a_useless_column_changes_no_cluster_and_no_partner(void **state)
{
    char text[32];
    for (u32 kind = 0; kind < 4; kind++) {
        struct test_table one = {0};
        struct test_table left = {0};
        struct test_table right = {0};
        for (u32 row = 0; row < 400; row++) {
            u32 person = row % 300;
            add_person(&one, person, person, row >= 300, useless_value(kind, row, text));
            add_person(row < 300 ? &right : &left, person, person, row >= 300,
                       useless_value(kind, row < 300 || kind != 2 ? row : 399 - row, text));
        }
        struct trial grouped = link_of(state, &one, NULL, clusters);
        struct trial linked = link_of(state, &left, &right, pairs);
        assert_int_equal(linked.rows.count, 100);
        for (u32 row = 0; row < 400; row++) {
            /* Row 141 has the surname and the town of a stranger. */
            if (row != 141)
                assert_int_equal(grouped.rows.at[row].right, row % 300);
            assert_int_equal(linked.rows.at[row % 100].right, row % 100);
        }
        const ssjoin_link_summary *summary = grouped.report.summary.link;
        assert_true(kind < 2 ? summary->weights[4].agreement < 0.1
                             : summary->field_columns[0][4] == NONE);
        trial_free(&grouped);
        trial_free(&linked);
        table_free(&one);
        table_free(&left);
        table_free(&right);
    }
}

static void codes_alone_link_only_when_they_are_the_same(void **state)
{
    char text[32];
    struct test_table left = {0};
    struct test_table right = {0};
    for (u32 row = 0; row < 200; row++) {
        add_row(&left, useless_value(2, row, text) + 1);
        add_row(&right, useless_value(2, row + 150, text) + 1);
    }
    struct trial alone = link_of(state, &left, NULL, pairs);
    struct trial both = link_of(state, &left, &right, pairs);
    assert_int_equal(alone.rows.count, 0);
    assert_int_equal(both.rows.count, 50);
    for (u32 i = 0; i < 50; i++)
        assert_int_equal(both.rows.at[i].left, both.rows.at[i].right + 150);
    trial_free(&alone);
    trial_free(&both);
    table_free(&left);
    table_free(&right);
}

static void a_category_beside_codes_makes_no_duplicates(void **state)
{
    struct test_table table = {0};
    for (u32 row = 0; row < 200; row++) {
        char text[32];
        snprintf(text, sizeof text, "C%05u|%s", row, word_of(1, row % 20).letters);
        add_row(&table, text);
    }
    struct trial trial = link_of(state, &table, NULL, pairs);
    assert_int_equal(trial.rows.count, 0);
    trial_free(&trial);
    table_free(&table);
}

static void a_household_is_not_one_person(void **state)
{
    struct test_table table = {0};
    for (u32 row = 0; row < 660; row++)
        add_person(&table, row % 600, row % 600 / 3, row >= 600, "");
    struct trial trial = link_of(state, &table, NULL, clusters);
    for (u32 row = 0; row < 660; row++)
        assert_int_equal(trial.rows.at[row].right / 3, row % 600 / 3);
    assert_in_range(trial.report.summary.clusters, 594, 603); /* a few share a given name */
    trial_free(&trial);
    table_free(&table);
}

/* ---- Very large clusters ---- */

/* The first thing has half of the rows, the second a sixth, and so on; the last 300 rows have one
 * each. */
static u32 skewed_thing(u32 row)
{
    return row < 900 ? 1000 / (1 + (u32)(mix64(row + 1) % 1000)) : 1000 + row;
}

/* Changes up to two letters, but none in a third of the rows. */
static void misspell(char *text, u32 row)
{
    for (u32 i = 0; i < row % 3; i++) {
        u64 bits = mix64((u64)row << 8 | i);
        char *at = text + bits % strlen(text);
        *at = *at >= 'a' && *at <= 'z' ? (char)('a' + (bits >> 32) % 26) : *at;
    }
}

enum skewed_kind {
    WHOLE_PEOPLE,
    FIRM_NAMES,
    FIRMS_WITH_LISTS,
    CATEGORIES_WITH_LISTS, /* spelt in one way */
    BRANCHES_WITH_ADDRESSES
};

static struct test_table skewed_table(enum skewed_kind kind, u32 rows)
{
    struct test_table table = {0};
    for (u32 row = 0; row < rows; row++) {
        char text[400];
        u32 thing = skewed_thing(row);
        char *end =
            text + sprintf(text, "%s %s", word_of(1, thing).letters, word_of(2, thing).letters);
        if (kind == WHOLE_PEOPLE)
            end += sprintf(end, "|%u %s street|%s", thing % 90, word_of(3, thing).letters,
                           word_of(4, thing % 30).letters);
        if (kind != CATEGORIES_WITH_LISTS)
            misspell(text, row);
        if (kind == BRANCHES_WITH_ADDRESSES)
            sprintf(end, "|%u %s road, %s%s", row % 90, word_of(3, row).letters,
                    row % 2 ? "unit 2, " : "", word_of(4, row).letters);
        else if (kind >= FIRMS_WITH_LISTS)
            for (u32 i = 0; i <= row % 7; i++)
                end += sprintf(end, "%s%s", i ? "; " : "|", word_of(5, 8 * row + i).letters);
        add_row(&table, text);
    }
    return table;
}

/* The percentage of the pairs of one thing that are in one cluster. No other pair may be. */
static u64 skewed_recall(void **state, enum skewed_kind kind)
{
    struct test_table table = skewed_table(kind, 1200);
    struct trial trial = link_of(state, &table, NULL, clusters);
    u64 found = 0;
    u64 all = 0;
    for (u32 row = 0; row < 1200; row++) {
        assert_int_equal(skewed_thing((u32)trial.rows.at[row].right), skewed_thing(row));
        for (u32 other = 0; other < row; other++) {
            all += skewed_thing(other) == skewed_thing(row);
            found += trial.rows.at[other].right == trial.rows.at[row].right;
        }
    }
    trial_free(&trial);
    table_free(&table);
    return 100 * found / all;
}

static void a_very_large_cluster_holds_together(void **state)
{
    assert_in_range(skewed_recall(state, WHOLE_PEOPLE), 90, 100);
    assert_in_range(skewed_recall(state, FIRM_NAMES), 75, 100);
    assert_in_range(skewed_recall(state, FIRMS_WITH_LISTS), 75, 100);
}

static void a_category_or_a_chain_is_no_cluster(void **state)
{
    assert_int_equal(skewed_recall(state, CATEGORIES_WITH_LISTS), 0);
    assert_int_equal(skewed_recall(state, BRANCHES_WITH_ADDRESSES), 0);
}

static void a_crowd_obeys_the_cut_the_blocks_and_the_labels(void **state)
{
    struct test_table table = skewed_table(WHOLE_PEOPLE, 1200);
    ssjoin_label label = {0, 0, false};
    for (u32 row = 0; row < 1200; row++) {
        strings_add(&table.texts.keys[0], row % 5 ? "a" : "b", 1);
        if (skewed_thing(row) == 1 && row % 5 && row % 3)
            label = (ssjoin_label){label.right, row, false};
    }
    table.texts.key_count = 1;
    struct trial trial =
        link_of(state, &table, NULL,
                (ssjoin_options){.threshold = "0.9", .labels = &label, .label_count = 1});
    assert_in_range(trial.rows.count, 20000, 100000);
    for (const struct plain_row *row = trial.rows.at; row < trial.rows.at + trial.rows.count;
         row++) {
        assert_true(row->left < row->right && row->details >= 0.9);
        assert_true((row->left % 5 == 0) == (row->right % 5 == 0));
        assert_false(row->left == label.left && row->right == label.right);
    }
    trial_free(&trial);
    table_free(&table);
}

/* Each of 100 papers that has no partner has a look-alike of the next year. */
static void a_column_that_never_errs_counts_for_more(void **state)
{
    double means[2];
    for (u32 errs = 0; errs < 2; errs++) {
        struct test_table tables[2] = {0};
        for (u32 row = 0; row < 2 * 1100; row++) {
            char year[8];
            u32 paper = row / 2;
            bool is_later = row % 2 && (paper >= 1000 || (errs && paper % 3 == 0));
            snprintf(year, sizeof year, "|%u", 1990 + paper % 20 + is_later);
            add_person(&tables[row % 2], paper, paper, row % 2 && paper >= 1000, year);
        }
        struct trial trial = link_of(state, tables, tables + 1, pairs);
        means[errs] = 0;
        for (const struct plain_row *r = trial.rows.at; r < trial.rows.at + trial.rows.count; r++)
            means[errs] += r->left >= 1000 ? (1 - r->details) / 100 : 0;
        trial_free(&trial);
        table_free(tables);
        table_free(tables + 1);
    }
    assert_true(means[0] > means[1]);
}

/* Two people with four rows each, and a row that has half of each. */
static struct test_table bridged(void)
{
    struct test_table table =
        TABLE("Martha|Freiman|12 Mill Lane|Leeds", "Marhta|Freiman|12 Mill Lane|Leeds",
              "Martha|Frieman|12 Mill Lane|Leeds", "Martha|Freiman|12 Mill Ln|Leeds",
              "Russell|Dixon|88 Harbour Road|Truro", "Russel|Dixon|88 Harbour Road|Truro",
              "Russell|Dixen|88 Harbour Road|Truro", "Russell|Dixon|88 Harbor Road|Truro",
              "Martha Russell|Freiman Dixon|12 Mill Lane 88 Harbour Road|Leeds Truro");
    for (u32 person = 0; person < 100; person++)
        add_person(&table, person, person, false, "");
    return table;
}

static bool has_pair(const struct rows *rows, u64 x, u64 y)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->at[i].left == min64(x, y) && rows->at[i].right == max64(x, y))
            return true;
    return false;
}

static void one_row_between_two_clusters_does_not_fuse_them(void **state)
{
    struct test_table table = bridged();
    struct trial links = link_of(state, &table, NULL, pairs);
    struct trial trial = link_of(state, &table, NULL, clusters);
    assert_true(has_pair(&links.rows, 0, 8) && has_pair(&links.rows, 4, 8));
    for (u32 row = 0; row < 8; row++)
        assert_int_equal(trial.rows.at[row].right, row / 4 * 4);
    trial_free(&links);
    trial_free(&trial);
    table_free(&table);
}

static void nor_two_rows_that_have_many_copies(void **state)
{
    struct test_table table =
        TABLE("Martha Russell|Freiman Dixon|12 Mill Lane 88 Harbour Road|Leeds Truro");
    for (u32 row = 0; row < 110; row++)
        if (row < 10)
            add_row(&table, row % 2 ? "Martha|Freiman|12 Mill Lane|Leeds"
                                    : "Russell|Dixon|88 Harbour Road|Truro");
        else
            add_person(&table, row, row, false, "");
    struct trial trial = link_of(state, &table, NULL, clusters);
    assert_true(trial.rows.at[1].right != trial.rows.at[2].right);
    trial_free(&trial);
    table_free(&table);
}

static void labels_are_obeyed(void **state)
{
    struct test_table table = bridged();
    const ssjoin_label labels[] = {{1, 0, true}, {9, 10, true}, {0, 1, false}};
    ssjoin_options options = {.labels = labels, .label_count = COUNT_OF(labels)};
    struct trial links = link_of(state, &table, NULL, options);
    assert_true(has_pair(&links.rows, 9, 10) && !has_pair(&links.rows, 0, 1));
    options.answer = SSJOIN_ANSWER_CLUSTERS;
    struct trial trial = link_of(state, &table, NULL, options);
    assert_true(trial.rows.at[1].right != 0 && trial.rows.at[10].right == 9);
    trial_free(&links);
    trial_free(&trial);
    table_free(&table);

    struct test_table left = TABLE("Oak Inn", "Quill and Ink", "", "Oak Inn");
    struct test_table right = TABLE("Oak Inn", "Quill and Ink", "Elm Cafe", "Oak Inn");
    const ssjoin_label across[] = {{0, 3, true}, {1, 1, false}, {2, 2, true}};
    expect(state, &left, &right, (ssjoin_options){.labels = across, .label_count = 3}, "3-23");
    options.label_count = 1;
    options.labels = &(ssjoin_label){0, 3, false};
    expect(state, &left, NULL, options, "0123");
    table_free(&left);
    table_free(&right);
}

static void labels_move_the_probabilities_of_other_pairs(void **state)
{
    struct test_table left = {0};
    struct test_table right = people(0, 200, false);
    ssjoin_label labels[50];
    for (u32 row = 0; row < 100; row++) {
        char text[32];
        snprintf(text, sizeof text, "|%s||", word_of(2, mix64(~(u64)row) % 900).letters);
        add_row(&left, text);
    }
    double last[3];
    for (u32 way = 0; way < 3; way++) {
        for (u32 i = 0; i < COUNT_OF(labels); i++)
            labels[i] = (ssjoin_label){i, i, (way == 2) != (i % 4 == 0)};
        struct trial trial = link_of(
            state, &left, &right,
            (ssjoin_options){.threshold = "0", .labels = labels, .label_count = way == 1 ? 0 : 50});
        last[way] = trial.rows.at[trial.rows.count - 1].details;
        trial_free(&trial);
    }
    assert_true(last[1] > 0.9);
    assert_float_equal(last[0], 0.25, 0.05);
    assert_float_equal(last[2], 0.75, 0.05);
    table_free(&left);
    table_free(&right);
}

static void labels_of_mistakes_alone_overturn_no_other_link(void **state)
{
    struct test_table left = people(0, 200, true);
    struct test_table right = people(0, 200, false);
    struct trial plain = link_of(state, &left, &right, (ssjoin_options){0});
    ssjoin_label labels[16];
    assert_in_range(plain.rows.count, 190, 200);
    for (u32 confirmed = 0; confirmed < 2; confirmed++) {
        for (u32 i = 0; i < COUNT_OF(labels); i++)
            labels[i] =
                (ssjoin_label){plain.rows.at[i].left, plain.rows.at[i].right, i < confirmed};
        struct trial trial =
            link_of(state, &left, &right,
                    (ssjoin_options){.labels = labels, .label_count = COUNT_OF(labels)});
        assert_int_equal(trial.rows.count, plain.rows.count - COUNT_OF(labels) + confirmed);
        trial_free(&trial);
    }
    trial_free(&plain);
    table_free(&left);
    table_free(&right);
}

static void a_dedup_is_the_greedy_pass_over_the_links(void **state)
{
    u64 seed = 1;
    for (u32 round = 0; round < 6; round++) {
        struct test_table table = round < 4
                                      ? (struct test_table){random_texts(
                                            &seed, (struct recipe){400, 8, 300, round % 2, false})}
                                      : skewed_table(round % 2 ? WHOLE_PEOPLE : FIRM_NAMES, 400);
        u32 order[400];
        bool kept[400] = {0};
        for (u32 i = 0; i < 400; i++)
            order[i] = round < 2 ? i : i * 7 % 400;
        struct trial links = link_of(state, &table, NULL, pairs);
        struct trial dropped =
            link_of(state, &table, NULL,
                    (ssjoin_options){
                        .answer = SSJOIN_ANSWER_DEDUP, .flags = SSJOIN_DROPPED, .order = order});
        u32 count = 0;
        for (u32 i = 0; i < 400; i++) {
            kept[order[i]] = true;
            for (u32 j = 0; j < i; j++)
                kept[order[i]] &= !(kept[order[j]] && has_pair(&links.rows, order[i], order[j]));
            count += !kept[order[i]];
        }
        assert_true(count > 10);
        assert_int_equal(dropped.rows.count, count);
        for (const struct plain_row *row = dropped.rows.at; row < dropped.rows.at + count; row++)
            assert_true(!kept[row->left] && kept[row->right] &&
                        has_pair(&links.rows, row->left, row->right));
        trial_free(&links);
        trial_free(&dropped);
        table_free(&table);
    }
}

static void threads_and_memory_change_nothing(void **state)
{
    struct device *device = *state;
    struct pool *pool = device->pool;
    u64 seed = 1;
    for (u32 round = 0; round < 5; round++) {
        struct recipe recipe = {3000, 12, 800, round / 2 % 2, false};
        struct test_table left = round < 4 ? (struct test_table){random_texts(&seed, recipe)}
                                           : skewed_table(WHOLE_PEOPLE, 600);
        struct test_table right = {random_texts(&seed, recipe)};
        ssjoin_options options = {.threshold = "0.1"};
        struct trial usual = link_of(state, &left, round % 2 ? &right : NULL, options);
        device->pool = NULL;
        options.max_memory = MIB;
        struct trial alone = link_of(state, &left, round % 2 ? &right : NULL, options);
        device->pool = pool;
        assert_true(usual.rows.count > 20);
        assert_rows_equal(&alone.rows, &usual.rows);
        trial_free(&usual);
        trial_free(&alone);
        table_free(&left);
        table_free(&right);
    }
}

static void an_error_names_the_input_that_has_the_bad_record(void **state)
{
    struct test_table good = TABLE("oak|a", "elm|b");
    struct test_table bad = TABLE("ash|a", "fir|b", "oak|\xFF");
    for (u32 side = 0; side < 2; side++) {
        struct trial trial = {{*state}};
        assert_false(try_link(&trial, side ? &good : &bad, side ? &bad : &good));
        assert_int_equal(trial.error.status, SSJOIN_ERROR_INPUT);
        assert_int_equal(trial.error.input, side);
        assert_int_equal(trial.error.record, 2);
        trial_free(&trial);
    }
    table_free(&good);
    table_free(&bad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_rows_are_enough),
        cmocka_unit_test(copies_are_not_each_others_rivals),
        cmocka_unit_test(a_high_score_among_equally_good_ones_is_not_believed),
        cmocka_unit_test(blocks_keep_rows_apart_unless_any_key_agrees),
        cmocka_unit_test(a_requirement_rules_out_the_best_and_leaves_the_next),
        cmocka_unit_test(values_meet_in_other_columns_and_spellings),
        cmocka_unit_test(dates_have_one_spelling),
        cmocka_unit_test(logarithms_and_powers_are_near_those_of_libm),
        cmocka_unit_test(few_strangers_are_linked_and_few_partners_are_missed),
        cmocka_unit_test(a_useless_column_changes_no_cluster_and_no_partner),
        cmocka_unit_test(codes_alone_link_only_when_they_are_the_same),
        cmocka_unit_test(a_category_beside_codes_makes_no_duplicates),
        cmocka_unit_test(a_household_is_not_one_person),
        cmocka_unit_test(a_very_large_cluster_holds_together),
        cmocka_unit_test(a_category_or_a_chain_is_no_cluster),
        cmocka_unit_test(a_crowd_obeys_the_cut_the_blocks_and_the_labels),
        cmocka_unit_test(a_column_that_never_errs_counts_for_more),
        cmocka_unit_test(one_row_between_two_clusters_does_not_fuse_them),
        cmocka_unit_test(nor_two_rows_that_have_many_copies),
        cmocka_unit_test(labels_are_obeyed),
        cmocka_unit_test(labels_move_the_probabilities_of_other_pairs),
        cmocka_unit_test(labels_of_mistakes_alone_overturn_no_other_link),
        cmocka_unit_test(a_dedup_is_the_greedy_pass_over_the_links),
        cmocka_unit_test(threads_and_memory_change_nothing),
        cmocka_unit_test(an_error_names_the_input_that_has_the_bad_record),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
