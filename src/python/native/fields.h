/* Fills a struct from the attributes of a Python object that have its members' names. */
#ifndef SSJOIN_PYTHON_FIELDS_H
#define SSJOIN_PYTHON_FIELDS_H

#include <Python.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct named_field {
    const char *name;
    size_t offset;
    size_t size;
    /* Returns false with an exception set. */
    bool (*convert)(PyObject *value, void *member, size_t size);
} named_field;

#define FIELD(type, name, convert)                                                                 \
    {                                                                                              \
        (#name), offsetof(type, name), sizeof(((type *)NULL)->name), convert                       \
    }

/* An unsigned integer, an enum, a char or a bool, from an int that fits it. */
bool field_number(PyObject *value, void *member, size_t size);

/* A `const char *`, from str, bytes or None. It points into the value. */
bool field_text(PyObject *value, void *member, size_t size);

/* The object must have these attributes and no others, and must outlive the struct. */
bool fields_from_python(PyObject *object, const named_field *fields, size_t count, void *target);

#endif
