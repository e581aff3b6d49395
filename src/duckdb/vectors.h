/* Copies DuckDB's vectors to Arrow. What a function was making must be released even if it fails.
 */
#ifndef SSJOIN_DUCKDB_VECTORS_H
#define SSJOIN_DUCKDB_VECTORS_H

#include "arrow/export.h"
#include "duckdb/api.h"

/* Of a vector of structs. */
bool export_row_type(duckdb_vector vector, struct ArrowSchema *schema, ssjoin_error *error);

/* Its first `count` values. False if memory ran out. */
bool export_values(duckdb_vector vector, idx_t count, struct ArrowArray *array);

#endif
