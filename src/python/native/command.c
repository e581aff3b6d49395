/* _ssjoin_cl_command: the command, in this process, so that it can call the package's libraries. It
 * lies outside the package, whose import takes longer than many a run. */
#include <Python.h>

#include "cli/cli.h"
#include "plugin.h"

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *words)
{
    const Py_ssize_t count = PyTuple_Size(words);
    char **argv = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *argv);
    if (!argv) {
        return count < 0 ? NULL : PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        argv[i] = PyBytes_AsString(PyTuple_GetItem(words, i));
    }
    int status = 0;
    if (!PyErr_Occurred()) {
        PyThreadState *thread = PyEval_SaveThread();
        status = cli_main((int)count, argv, &python_plugin);
        PyEval_RestoreThread(thread);
    }
    PyMem_Free(argv);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

static PyMethodDef methods[] = {
    {"run", run, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_ssjoin_cl_command",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__ssjoin_cl_command(void);

PyMODINIT_FUNC PyInit__ssjoin_cl_command(void)
{
    return PyModuleDef_Init(&definition);
}
