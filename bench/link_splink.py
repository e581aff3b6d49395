"""link_splink.py TABLE ANSWER: clusters the historical table with Splink 5, for link.py.

It is configured for these columns, as a user of Splink would do, and cuts at 0.9.
"""

import sys
from importlib import import_module
from importlib.metadata import version


def main() -> None:
    duckdb, splink, library = map(import_module, ("duckdb", "splink", "splink.comparison_library"))
    block_on = splink.block_on
    settings = splink.SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        comparisons=[
            library.NameComparison("first_name"),
            library.NameComparison("surname"),
            library.DateOfBirthComparison("dob", input_is_string=True),
            library.PostcodeComparison("postcode_fake"),
            library.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
            library.ExactMatch("occupation").configure(term_frequency_adjustments=True),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("first_name", "surname"),
            block_on("surname", "dob"),
            block_on("first_name", "dob"),
            block_on("postcode_fake"),
            block_on("surname", "birth_place"),
            block_on("dob", "birth_place"),
        ],
    )
    connection = duckdb.connect()
    database = splink.DuckDBAPI(connection)
    table = connection.read_csv(sys.argv[1], all_varchar=True).to_arrow_table()
    linker = splink.Linker(database.register(table), settings)
    training = linker.training
    training.estimate_probability_two_random_records_match(
        [block_on("first_name", "surname", "dob"), block_on("surname", "postcode_fake")], recall=0.6
    )
    training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    training.estimate_parameters_using_expectation_maximisation(block_on("first_name", "surname"))
    training.estimate_parameters_using_expectation_maximisation(block_on("dob", "birth_place"))
    pairs = linker.inference.predict(threshold_match_probability=0.9)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.9)
    rows = clusters.as_duckdbpyrelation().select("id, cluster_id")
    rows.write_csv(sys.argv[2], sep="\t", header=False)
    print(version("splink"))


if __name__ == "__main__":
    main()
