/* Registers the functions that the macros' statements call, and creates the macros. */
#include <stdlib.h>

#include "duckdb/call.h"
#include "duckdb/job.h"
#include "duckdb/macros.h"
#include "duckdb/statement.h"

/* A type is a letter: any, boolean, double, integer or string. A capital is a list of those. */
static const struct scalar_function {
    const char *name;
    const char *parameters;
    char result;
    bool uses_job; /* so DuckDB must neither fold nor repeat a call */
    scalar_fn *run;
} functions[] = {
    {OWN "call", "ssa", 'S', false, sql_call},
    {OWN "statement", "S", 's', false, sql_statement},
    {OWN "permitted_statement", "S", 's', false, sql_permitted_statement},
    {OWN "reads", "Sisi", 'b', false, sql_reads},
    {OWN "column", "as", 's', false, sql_column},
    {OWN "start", "Siaaaa", 'i', true, sql_start},
    {OWN "wait", "i", 'b', true, sql_wait},
    {OWN "integers", "is", 'I', true, sql_integers},
    {OWN "doubles", "is", 'D', true, sql_doubles},
    {OWN "strings", "is", 'S', true, sql_strings},
    {OWN "rows", "ii", 'I', true, sql_rows},
};

static duckdb_logical_type make_type(char letter)
{
    static const duckdb_type ids[] = {['a'] = DUCKDB_TYPE_ANY,
                                      ['b'] = DUCKDB_TYPE_BOOLEAN,
                                      ['d'] = DUCKDB_TYPE_DOUBLE,
                                      ['i'] = DUCKDB_TYPE_BIGINT,
                                      ['s'] = DUCKDB_TYPE_VARCHAR};
    duckdb_logical_type type = duckdb_create_logical_type(ids[letter | ' ']);
    if (letter & ' ')
        return type;
    duckdb_logical_type list = duckdb_create_list_type(type);
    duckdb_destroy_logical_type(&type);
    return list;
}

static void run_scalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct scalar_function *function = duckdb_scalar_function_get_extra_info(info);
    struct scalar_call call = {.arguments = input, .result = output};
    while (call.row < duckdb_data_chunk_get_size(input) && function->run(&call))
        call.row++;
    if (call.error.status != SSJOIN_OK)
        duckdb_scalar_function_set_error(info, call.error.message);
}

static bool register_scalar(duckdb_connection connection, const struct scalar_function *own)
{
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, own->name);
    for (const char *letter = own->parameters; *letter; letter++) {
        duckdb_logical_type type = make_type(*letter);
        duckdb_scalar_function_add_parameter(function, type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_logical_type type = make_type(own->result);
    duckdb_scalar_function_set_return_type(function, type);
    duckdb_destroy_logical_type(&type);
    duckdb_scalar_function_set_special_handling(function); /* it is called with nulls too */
    if (own->uses_job)
        duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_extra_info(function, (void *)own, NULL);
    duckdb_scalar_function_set_function(function, run_scalar);
    duckdb_state state = duckdb_register_scalar_function(connection, function);
    duckdb_destroy_scalar_function(&function);
    return state == DuckDBSuccess;
}

static bool register_functions(duckdb_connection connection)
{
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, OWN "job");
    duckdb_table_function_set_bind(function, job_bind);
    duckdb_table_function_set_init(function, job_init);
    duckdb_table_function_set_function(function, job_scan);
    bool ok = duckdb_register_table_function(connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    for (size_t i = 0; ok && i < COUNT_OF(functions); i++)
        ok = register_scalar(connection, &functions[i]);
    return ok;
}

static bool create_macros(duckdb_connection connection, ssjoin_error *error)
{
    struct text sql = {0};
    duckdb_result result = {0};
    write_macros(&sql);
    if (sql.failed)
        error_no_memory(error);
    else if (duckdb_query(connection, sql.bytes, &result) != DuckDBSuccess)
        error_misuse(error,
                     "cannot create the macros, which need DuckDB 1.4 or later and the database "
                     "name ssjoin: %s",
                     duckdb_result_error(&result));
    duckdb_destroy_result(&result);
    free(sql.bytes);
    return error->status == SSJOIN_OK;
}

DUCKDB_CAPI_ENTRY_VISIBILITY bool ssjoin_init_c_api(duckdb_extension_info info,
                                                    struct duckdb_extension_access *access);

DUCKDB_EXTENSION_ENTRYPOINT(duckdb_connection connection, duckdb_extension_info info,
                            struct duckdb_extension_access *access)
{
    ssjoin_error error = {0};
    if ((register_functions(connection) || error_misuse(&error, "cannot register its functions")) &&
        create_macros(connection, &error))
        return true;
    access->set_error(info, error.message);
    return false;
}
