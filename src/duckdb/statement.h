#ifndef SSJOIN_DUCKDB_STATEMENT_H
#define SSJOIN_DUCKDB_STATEMENT_H

#include "duckdb/api.h"

/* (call): the SELECT that a macro's call comes to. */
bool sql_statement(struct scalar_call *scalar);

/* (call): the same, but it fails if DuckDB's settings forbid a path that the call names. */
bool sql_permitted_statement(struct scalar_call *scalar);

#endif
