#include "module.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ssjoin_cl._native"};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyMethodDef *const parts[] = {context_methods, query_methods, index_methods,
                                  step_methods,    text_methods,  NULL};
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module && parts[i]; i++) {
        if (PyModule_AddFunctions(module, parts[i]) != 0) {
            Py_CLEAR(module);
        }
    }
    return module;
}
