/* Every option, in the order of the help. A row gives the command its flag, help, man page and
 * completions, and Python and SQL their keyword. options.h and options.c each include this.
 *
 * OPTION(ID, name, value, help, members of ssjoin_option...) */

/* clang-format off */
OPTION(LINK, "link", NULL,
       "match by probability, with no measure or threshold to choose: each left record's partner, "
       "or in one input its duplicates",
       .section = "Answers (default: every matching pair)", .asks = ASKS(LINK), .refuses = STORES)
OPTION(LABELS, "labels", "FILE",
       "pairs that are known to be right or wrong, which a link obeys and learns from",
       TYPE(PATH), .needs = ASKS(LINK))
OPTION(TOP, "top", "K", "each left record's K best matches, best first",
       INTEGER(1, UINT32_MAX), .asks = ASKS(TOP), .refuses = ASKS(LINK) | STORES)
OPTION(ONE_TO_ONE, "one_to_one", NULL, "the best pairs first, using no record twice",
       .asks = ASKS(ONE_TO_ONE), .refuses = ASKS(TOP) | STORES)
OPTION(ALL_LEFT, "all_left", NULL, "also the left records with no match: a left join",
       .asks = ASKS(ALL_LEFT), .refuses = STORES)
OPTION(CLUSTERS, "clusters", NULL, "each record, and the first record of its cluster",
       .asks = ASKS(CLUSTERS), .refuses = SOME_PAIRS | ASKS(RIGHT) | ASKS(SEARCH) | STORES)
OPTION(SIZES, "sizes", NULL, "add each cluster's number of records", .needs = ASKS(CLUSTERS))
OPTION(DEDUP, "dedup", NULL,
       "the input's own rows, without each one that matches an earlier row that is kept",
       .asks = ASKS(DEDUP), .refuses = SOME_PAIRS | ASKS(CLUSTERS) | ASKS(RIGHT))
OPTION(PREFER, "prefer", "COL[:lowest]",
       "of duplicates, keep the row with the highest or the lowest value here, or for the word "
       "fullest the one with most values",
       TYPE(RULE), .is_list = true, .needs = ASKS(DEDUP), .otherwise = "the first", REMEMBERED)
OPTION(DROPPED, "dropped", "FILE",
       "list each dropped row with the kept row that it went to, and their score",
       TYPE(TABLE), .needs = ASKS(DEDUP))
OPTION(UNMATCHED, "unmatched", NULL, "the left input's own rows that have no match",
       .asks = ASKS(UNMATCHED),
       .refuses = ASKS(TOP) | ASKS(ALL_LEFT) | ASKS(CLUSTERS) | ASKS(DEDUP) | STORES)
OPTION(HISTOGRAM, "histogram", NULL,
       "the pairs in each band of similarity, with examples; for a link or a top of 1, the best "
       "scores",
       .asks = ASKS(HISTOGRAM), .refuses = ASKS(ALL_LEFT) | NO_PAIRS | STORES)
OPTION(COUNT, "count", NULL, "only how many pairs, clusters or rows there are",
       .asks = ASKS(COUNT), .refuses = ASKS(HISTOGRAM) | STORES)
OPTION(EXPORT_SETS, "export_sets", "FILE", "write the token sets for other joins, and stop",
       TYPE(TABLE), SCOPE(COMMAND), .asks = ASKS(SETS),
       .refuses = ASKS(LINK) | SOME_PAIRS | NO_PAIRS | ASKS(HISTOGRAM) | ASKS(COUNT) |
                  ASKS(RIGHT) | ASKS(SEARCH) | STORES)

OPTION(THRESHOLD, "threshold", "T",
       "the least similarity, above 0 and at most 1; for overlap, a number of tokens; for a link, "
       "the least probability; top and link also take 0",
       .section = "Matching", .letter = 't', TYPE(NUMBER), .refuses = ASKS(NO_JOIN),
       .otherwise = "0.8, or for a link 0.5", REMEMBERED)
OPTION(MEASURE, "measure", "NAME",
       "covers is the share of the right record in the left one, tfidf counts rare tokens more, "
       "and the last three suit typos",
       CHOICE("jaccard", "cosine", "dice", "containment", "overlap", "covers", "tfidf",
              "levenshtein", "osa", "indel"),
       .refuses = ASKS(LINK) | ASKS(NO_JOIN), .otherwise = "jaccard", REMEMBERED)
OPTION(MAX_EDITS, "max_edits", "K",
       "at most K edits apart: by levenshtein and with no threshold, unless those are given",
       INTEGER(0, UINT32_MAX), .refuses = ASKS(LINK) | ASKS(SETS) | ASKS(NO_JOIN), REMEMBERED)
OPTION(TOKENS, "tokens", "KIND", "what a record is a set of",
       CHOICE("qgrams", "words", "ints", "pg_trgm", "py_stringmatching"),
       .refuses = ASKS(LINK), .otherwise = "qgrams")
OPTION(QGRAM, "qgram", "N", "characters in a q-gram",
       .letter = 'q', INTEGER(1, SSJOIN_MAX_GRAM), .refuses = ASKS(LINK), .otherwise = "3")
OPTION(SHINGLE, "shingle", "N", "words in a token, where tokens are words",
       INTEGER(1, SSJOIN_MAX_GRAM), .refuses = ASKS(LINK), .otherwise = "1")
OPTION(MULTISET, "multiset", NULL, "count a repeated token each time", .refuses = ASKS(LINK))
OPTION(KEEP, "keep", "LIST", "what folding leaves alone",
       CHOICE("case", "accents", "punctuation"), .is_list = true, .refuses = ASKS(LINK))
OPTION(FOLD, "fold", "KIND", "fold more: I.B.M. meets IBM, and O'Brien meets OBrien",
       CHOICE("names"), .refuses = ASKS(LINK))
OPTION(REQUIRE, "require", "COL:MEASURE:T",
       "a pair must also reach T on this column, as in born:edits:1 or name:jaro-winkler:0.9; "
       "with :or-missing at the end, a missing value passes",
       TYPE(RULE), .is_list = true, .refuses = ASKS(SETS) | ASKS(NO_JOIN), REMEMBERED)

OPTION(COLUMN, "column", "COL", "compare this column, by name or number",
       .section = "Columns", TYPE(COLUMN), .is_list = true, .refuses = ASKS(REMOVE),
       .otherwise = "the only one, or for a link all but the id")
OPTION(BLOCK, "block", "COL", "compare only rows that agree on this column",
       TYPE(COLUMN), .is_list = true, .refuses = ASKS(SETS) | ASKS(REMOVE))
OPTION(BLOCK_ANY, "block_any", NULL, "it is enough that one block column agrees",
       .refuses = ASKS(NO_JOIN), REMEMBERED)
OPTION(ID, "id", "COL", "name records by this column, in place of their numbers", TYPE(COLUMN))
OPTION(RIGHT_COLUMN, "right_column", "COL", "the right input's column, where the names differ",
       TYPE(COLUMN), .is_list = true, RIGHT_ONLY)
OPTION(RIGHT_BLOCK, "right_block", "COL", "likewise its block column",
       TYPE(COLUMN), .is_list = true, RIGHT_ONLY)
OPTION(RIGHT_REQUIRE, "right_require", "COL", "likewise its column for each rule",
       TYPE(COLUMN), .is_list = true, .needs = ASKS(RIGHT) | ASKS(SEARCH))
OPTION(RIGHT_ID, "right_id", "COL", "likewise its id", TYPE(COLUMN), RIGHT_ONLY)
OPTION(NA, "na", "TEXT", "a value that is just this is missing, in block columns too",
       TYPE(TEXT), .is_list = true,
       .otherwise = "NULL, NA and their like, in a table's compared and required columns",
       REMEMBERED)

OPTION(FORMAT, "format", "NAME", "of the inputs",
       .section = "Files", CHOICE("lines", "csv", "tsv", "jsonl", "parquet", "xlsx"), SCOPE(FILES),
       .otherwise = "by extension")
OPTION(DELIMITER, "delimiter", "CHAR", "what separates cells: one character, or tab",
       TYPE(TEXT), SCOPE(FILES), .otherwise = "by content", REMEMBERED)
OPTION(NO_HEADER, "no_header", NULL, "the first row is data, and columns go by number",
       SCOPE(FILES), REMEMBERED)
OPTION(NO_QUOTES, "no_quotes", NULL, "a quote in CSV or TSV is text like any other", SCOPE(FILES),
       REMEMBERED)
OPTION(BACKSLASH_QUOTES, "backslash_quotes", NULL,
       "in a quoted cell, a backslash escapes a quote", SCOPE(FILES), REMEMBERED)
OPTION(ALLOW_MISSING_COLUMNS, "allow_missing_columns", NULL,
       "a column that a shard lacks is empty there", SCOPE(FILES), REMEMBERED)
OPTION(ENCODING, "encoding", "NAME", "such as windows-1252 or cp932",
       TYPE(TEXT), SCOPE(FILES), .otherwise = "UTF-8", REMEMBERED)
OPTION(RIGHT_ENCODING, "right_encoding", "NAME", "that of the right input",
       TYPE(TEXT), SCOPE(FILES), RIGHT_ONLY)
OPTION(SHEET, "sheet", "NAME", "the sheet of a workbook", TYPE(TEXT), SCOPE(FILES), REMEMBERED)
OPTION(RIGHT_SHEET, "right_sheet", "NAME", "that of the right input",
       TYPE(TEXT), SCOPE(FILES), RIGHT_ONLY)

OPTION(SAVE_INDEX, "save_index", "PATH",
       "keep the input's text, keys, ids and shown columns in an index, which remembers this run's "
       "options; with dedup, of the rows that stay",
       .section = "Indexes", TYPE(PATH), .asks = ASKS(SAVE),
       .refuses = ASKS(RIGHT) | ASKS(SEARCH))
OPTION(INDEX, "index", "PATH",
       "this index stands for the right input; dedup then also drops the rows that match it",
       TYPE(PATH), .asks = ASKS(SEARCH), .refuses = ASKS(RIGHT))
OPTION(ADD_TO_INDEX, "add_to_index", "PATH",
       "add the input's rows; with index and dedup, those that stay",
       TYPE(PATH), .asks = ASKS(ADD), .refuses = ASKS(RIGHT) | ASKS(SAVE))
OPTION(REPLACE, "replace", NULL, "a row whose id the index holds takes the place of that record",
       .needs = ASKS(ADD))
OPTION(REPLAY, "replay", NULL,
       "for a batch that the index already took, give that run's rows again and change nothing",
       .needs = ASKS(ADD))
OPTION(REMOVE_FROM_INDEX, "remove_from_index", "PATH", "remove the records whose ids the input has",
       TYPE(PATH), .asks = ASKS(REMOVE),
       .refuses = ASKS(RIGHT) | ASKS(DEDUP) | ASKS(SEARCH) | ASKS(SAVE) | ASKS(ADD))
OPTION(IF_PRESENT, "if_present", NULL, "pass over ids that the index does not hold",
       .needs = ASKS(REMOVE))
OPTION(FORGET, "forget", "OPTION",
       "in this run, leave out an option that the index remembers from its first, or all",
       TYPE(TEXT), .is_list = true, .needs = ASKS(SEARCH) | ASKS(ADD) | ASKS(REMOVE))
OPTION(COMPACT_INDEX, "compact_index", "PATH",
       "rewrite an index, so that no byte of a removed record is left in it",
       TYPE(PATH), SCOPE(COMMAND), .refuses = ASKS(SEARCH) | STORES)
OPTION(INDEX_INFO, "index_info", "PATH", "check an index, and print its settings and size",
       TYPE(PATH), SCOPE(COMMAND), .refuses = ASKS(SEARCH) | STORES)

OPTION(OUTPUT, "output", "FILE",
       "write here, whole or not at all; of the input's own rows, FOLDER/ gets each shard by its "
       "name",
       .section = "Output", .letter = 'o', TYPE(PATH), SCOPE(COMMAND),
       .refuses = ASKS(SETS) | ASKS(NO_JOIN))
OPTION(OUTPUT_FORMAT, "output_format", "NAME", "of a table of results",
       CHOICE("csv", "tsv", "jsonl", "parquet", "xlsx"), SCOPE(COMMAND), .refuses = NO_TABLE,
       .otherwise = "by extension, or tsv")
OPTION(REPORT, "report", "FILE.html",
       "also write a page for reviewing the scores, the doubtful pairs and the largest clusters",
       TYPE(PATH), .refuses = ASKS(HISTOGRAM) | ASKS(SETS) | ASKS(NO_JOIN))
OPTION(FORCE, "force", NULL,
       "let an output replace an index, a new index any file, and an index take a batch again",
       TYPE(FLAG))
OPTION(TEXT, "text", NULL, "add the text that was compared", .refuses = NO_TABLE)
OPTION(SHOW, "show", "COL", "add this column, from each input that has it",
       TYPE(COLUMN), .is_list = true, .refuses = ASKS(SETS) | ASKS(OWN_ROWS) | ASKS(REMOVE))
OPTION(ORIGIN, "origin", NULL, "add each record's file, and its row there", .refuses = NO_TABLE)
OPTION(UNSORTED, "unsorted", NULL, "give pairs as they are found, in any order",
       .refuses = ASKS(NO_JOIN))
OPTION(STATS, "stats", NULL, "report counts and times as JSON; every pair is then counted",
       TYPE(FLAG))
OPTION(QUIET, "quiet", NULL, "no progress bar and no summary", SCOPE(COMMAND))

OPTION(DEVICE, "device", "LIST", "a device's number, several such as 0,1, or all",
       .section = "Devices and size", .letter = 'd', TYPE(DEVICES),
       .otherwise = "the best GPU, else the CPU")
OPTION(MAX_MEMORY, "max_memory", "SIZE", "host memory, such as 512M or 8G",
       TYPE(SIZE), .least = 1 << 20, .otherwise = "half")
OPTION(MAX_DEVICE_MEMORY, "max_device_memory", "SIZE", "memory on each device",
       TYPE(SIZE), .least = 1 << 20)
OPTION(TEMP_DIR, "temp_dir", "FOLDER", "where what does not fit memory goes",
       TYPE(PATH), .otherwise = "the system's")
OPTION(SHARD, "shard", "I/N", "run share I of N, for job arrays; I counts from 1",
       TYPE(TEXT), .refuses = ASKS(LINK) | SOME_PAIRS | NO_PAIRS | ASKS(SETS) | STORES)
OPTION(PORTABLE, "portable", NULL, "turn vendor-specific kernels off", TYPE(FLAG))

OPTION(LIST_DEVICES, "list_devices", NULL, "list the OpenCL devices",
       .section = "Other commands", SCOPE(COMMAND))
OPTION(SELF_TEST, "self_test", NULL, "check the devices against known answers", SCOPE(COMMAND))
OPTION(BENCHMARK, "benchmark", NULL, "the self-test and a few timed joins, as a table",
       SCOPE(COMMAND))
OPTION(HELP, "help", NULL, "list every option; -h shows only the main jobs", SCOPE(COMMAND))
OPTION(VERSION, "version", NULL, "print the version", SCOPE(COMMAND))
/* clang-format on */
