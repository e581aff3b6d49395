#include "fields.h"

#include <stdint.h>
#include <string.h>

bool field_number(PyObject *value, void *member, size_t size)
{
    const uint64_t number = PyLong_AsUnsignedLongLong(value);
    if (PyErr_Occurred()) {
        return false;
    }
    if (size < sizeof number && number >> 8 * size) {
        PyErr_SetString(PyExc_OverflowError, "an option is too large");
        return false;
    }
    if (size == sizeof(uint8_t)) {
        memcpy(member, &(uint8_t){(uint8_t)number}, size);
    } else if (size == sizeof(uint32_t)) {
        memcpy(member, &(uint32_t){(uint32_t)number}, size);
    } else {
        memcpy(member, &number, size);
    }
    return true;
}

bool field_text(PyObject *value, void *member, size_t Py_UNUSED(size))
{
    /* Both formats refuse a NUL within the text. */
    return PyArg_Parse(value, PyBytes_Check(value) ? "y" : "z", (const char **)member);
}

bool fields_from_python(PyObject *object, const named_field *fields, size_t count, void *target)
{
    PyObject *attributes = PyObject_GetAttrString(object, "__dict__");
    bool ok = attributes != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        PyObject *value = PyMapping_GetItemString(attributes, fields[i].name);
        ok = value && fields[i].convert(value, (char *)target + fields[i].offset, fields[i].size);
        Py_XDECREF(value);
    }
    if (ok && (size_t)PyMapping_Size(attributes) != count) {
        PyErr_Format(PyExc_TypeError, "%R has an option that the extension does not know", object);
        ok = false;
    }
    Py_XDECREF(attributes);
    return ok;
}
