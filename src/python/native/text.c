/* The library's text for typed values, for columns that mix several types. */
#include "arrow/value_text.h"
#include "convert.h"
#include "module.h"

static bool write_texts(struct ArrowArray *out, const struct arrow_type *type,
                        const struct ArrowArray *values)
{
    const u64 count = (u64)values->length;
    if (!arrow_array_init(out, count, 3, 0)) {
        return false;
    }
    u8 *validity = arrow_own_buffer(out, 0, calloc(count / 8 + 1, 1));
    u64 *offsets = arrow_own_buffer(out, 1, calloc(count + 1, sizeof *offsets));
    struct text text = {0};
    for (u64 i = 0; validity && offsets && i < count; i++) {
        const struct arrow_value value = arrow_value_at(type, values, i);
        if (value.type) {
            arrow_set_bit(validity, i);
        } else {
            out->null_count++;
        }
        arrow_add_text(&text, value, true);
        offsets[i + 1] = text.length;
    }
    arrow_own_buffer(out, 2, text.bytes);
    return validity && offsets && !text.failed;
}

static PyObject *to_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsules[2];
    if (!PyArg_ParseTuple(args, "OO", &capsules[0], &capsules[1])) {
        return NULL;
    }
    const struct ArrowSchema *schema = PyCapsule_GetPointer(capsules[0], "arrow_schema");
    const struct ArrowArray *values =
        schema ? PyCapsule_GetPointer(capsules[1], "arrow_array") : NULL;
    if (!values) {
        return NULL;
    }
    struct arrow_type type;
    struct ArrowArray texts = {0};
    const bool is_known = arrow_type_init(&type, schema);
    PyObject *result = is_known && !arrow_has_text(&type)
                           ? PyErr_Format(PyExc_TypeError, "cannot read %s values as text",
                                          arrow_kind_name(type.kind))
                       : is_known && write_texts(&texts, &type, values) ? array_to_python(&texts)
                                                                        : PyErr_NoMemory();
    ARROW_RELEASE(&texts);
    arrow_type_free(&type);
    return result;
}

PyMethodDef text_methods[] = {
    {"to_text", to_text, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
