/* DuckDB's stable C API. Its functions are macros for the members of a table that it hands over. */
#ifndef SSJOIN_DUCKDB_API_H
#define SSJOIN_DUCKDB_API_H

#define DUCKDB_EXTENSION_NAME ssjoin
#define DUCKDB_EXTENSION_API_VERSION_MAJOR 1
#define DUCKDB_EXTENSION_API_VERSION_MINOR 2
#define DUCKDB_EXTENSION_API_VERSION_PATCH 0
#include <duckdb_extension.h>

#include "base/error.h"
#include "base/span.h"
#include "base/util.h"

DUCKDB_EXTENSION_EXTERN

/* Begins the names that a statement has for itself, and that its result leaves out. */
#define OWN "__ssjoin_"

/* The arguments of a scalar function in one row, and where its result goes. */
struct scalar_call {
    duckdb_data_chunk arguments;
    duckdb_vector result;
    idx_t row;
    ssjoin_error error;
};

/* False with an error. */
typedef bool scalar_fn(struct scalar_call *call);

static inline duckdb_vector argument(const struct scalar_call *call, idx_t number)
{
    return duckdb_data_chunk_get_vector(call->arguments, number);
}

static inline bool is_null(duckdb_vector vector, idx_t row)
{
    return !duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row);
}

/* These three give 0 or nothing for a null. */
static inline int64_t integer_at(duckdb_vector vector, idx_t row)
{
    return is_null(vector, row) ? 0 : ((const int64_t *)duckdb_vector_get_data(vector))[row];
}

static inline struct span string_at(duckdb_vector vector, idx_t row)
{
    duckdb_string_t *string = (duckdb_string_t *)duckdb_vector_get_data(vector) + row;
    return is_null(vector, row)
               ? span_of("")
               : (struct span){duckdb_string_t_data(string), duckdb_string_t_length(*string)};
}

static inline duckdb_list_entry list_at(duckdb_vector vector, idx_t row)
{
    return is_null(vector, row) ? (duckdb_list_entry){0}
                                : ((const duckdb_list_entry *)duckdb_vector_get_data(vector))[row];
}

#endif
