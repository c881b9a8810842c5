/* The Python face of arithmetic.h. It checks every buffer and holds no global state. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <string.h>
#include <structmember.h>

#include "assignment.h"

/* Squared differences from which a call is long enough to let other threads run. */
#define LONG_CALL 1e5

#define COMPUTE(self, coordinates, statement)                                                     \
    do {                                                                                          \
        int is_long = (double)(self)->points.n * (double)(coordinates) >= LONG_CALL;              \
        PyThreadState *state = is_long ? PyEval_SaveThread() : NULL;                              \
        statement;                                                                                \
        if (state)                                                                                \
            PyEval_RestoreThread(state);                                                          \
    } while (0)

typedef struct {
    PyObject_HEAD
    Points points;
    Sum sum;
    double divisor;
} Kernel;

/* Counts the evaluations that nobody needs to hear of: those before number `due` whose value is
 * at least `threshold`. It holds the GIL from the test to the count, so threads may share it. */
typedef struct {
    PyObject_HEAD
    Kernel *kernel;
    PyTypeObject *counted; /* numpy.float64, which is laid out as its base, float */
    Py_ssize_t length;
    long long evaluations, due;
    double threshold;
} Tally;

/* Borrow an aligned, C-contiguous array of 8-byte items whose format is one of `codes`.
 * Returns 0, with no exception set and nothing borrowed, for any other object. */
static int borrow(PyObject *object, Py_buffer *view, int ndim, const char *codes, int flags)
{
    view->obj = NULL;
    if (!PyObject_CheckBuffer(object))
        return 0;
    if (PyObject_GetBuffer(object, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | flags) < 0) {
        PyErr_Clear();
        view->obj = NULL;
        return 0;
    }
    const char *format = view->format;
    if (view->ndim == ndim && view->itemsize == 8 && format && format[0] && !format[1] &&
        strchr(codes, format[0]) && (view->len == 0 || (uintptr_t)view->buf % 8 == 0))
        return 1;
    PyBuffer_Release(view);
    return 0;
}

static PyObject *misfit(void)
{
    PyErr_SetString(PyExc_ValueError, "the arrays do not have the kernel's types and shapes");
    return NULL;
}

static double evaluate(const Kernel *self, const double *x, size_t length)
{
    double special = non_finite(x, length);
    if (special != 0)
        return special;
    return self->sum(&self->points, x, length / self->points.d) / self->divisor;
}

static int holds_centres(const Kernel *self, Py_ssize_t length)
{
    return length > 0 && (size_t)length % self->points.d == 0;
}

/* Sets f, and returns 1, if the object is a vector of this length that the kernel can read. */
static int evaluate_object(const Kernel *self, PyObject *object, Py_ssize_t length, double *f)
{
    Py_buffer x;
    if (!borrow(object, &x, 1, "d", 0))
        return 0;
    int fits = x.shape[0] == length;
    if (fits)
        COMPUTE(self, length, *f = evaluate(self, x.buf, (size_t)length));
    PyBuffer_Release(&x);
    return fits;
}

static PyObject *kernel_one(Kernel *self, PyObject *args)
{
    PyObject *x;
    Py_ssize_t length;
    double f = 0;
    if (!PyArg_ParseTuple(args, "On", &x, &length))
        return NULL;
    if (!holds_centres(self, length))
        return misfit();
    return evaluate_object(self, x, length, &f) ? PyFloat_FromDouble(f) : Py_NewRef(Py_None);
}

static PyObject *kernel_many(Kernel *self, PyObject *args)
{
    PyObject *rows_object, *out_object;
    if (!PyArg_ParseTuple(args, "OO", &rows_object, &out_object))
        return NULL;
    Py_buffer rows = {0}, out = {0};
    int fits = borrow(rows_object, &rows, 2, "d", 0) &&
               borrow(out_object, &out, 1, "d", PyBUF_WRITABLE) &&
               holds_centres(self, rows.shape[1]) && out.shape[0] == rows.shape[0];
    if (fits) {
        size_t m = (size_t)rows.shape[0], length = (size_t)rows.shape[1];
        const double *x = rows.buf;
        double *f = out.buf;
        COMPUTE(self, m * length,
                for (size_t i = 0; i < m; i++) f[i] = evaluate(self, x + i * length, length));
    }
    PyBuffer_Release(&rows);
    PyBuffer_Release(&out);
    return fits ? Py_NewRef(Py_None) : misfit();
}

static PyObject *kernel_assign(Kernel *self, PyObject *args)
{
    PyObject *centres_object, *labels_object, *totals_object;
    if (!PyArg_ParseTuple(args, "OOO", &centres_object, &labels_object, &totals_object))
        return NULL;
    Py_buffer centres = {0}, labels = {0}, totals = {0};
    Py_ssize_t n = (Py_ssize_t)self->points.n, d = (Py_ssize_t)self->points.d;
    int fits = borrow(centres_object, &centres, 2, "d", 0) &&
               borrow(labels_object, &labels, 1, "lq", PyBUF_WRITABLE) &&
               borrow(totals_object, &totals, 2, "d", PyBUF_WRITABLE) && centres.shape[0] > 0 &&
               centres.shape[1] == d && labels.shape[0] == n &&
               totals.shape[0] == centres.shape[0] && totals.shape[1] == d + 1;
    double f = 0;
    if (fits) {
        size_t k = (size_t)centres.shape[0];
        memset(totals.buf, 0, (size_t)totals.len);
        COMPUTE(self, k * (size_t)d,
                f = assign_points(&self->points, centres.buf, k, labels.buf, totals.buf));
    }
    PyBuffer_Release(&centres);
    PyBuffer_Release(&labels);
    PyBuffer_Release(&totals);
    return fits ? PyFloat_FromDouble(f / self->divisor) : misfit();
}

static PyObject *kernel_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    char *names[] = {"points", "divisor", "exponent", "portable", NULL};
    PyObject *object;
    double divisor = 1;
    int exponent = 2, portable = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|dip", names, &object, &divisor, &exponent,
                                     &portable))
        return NULL;
    if (exponent != 1 && exponent != 2) {
        PyErr_SetString(PyExc_ValueError, "the exponent must be 1 or 2");
        return NULL;
    }
    Py_buffer view;
    if (!borrow(object, &view, 2, "d", 0) || view.len == 0) {
        PyBuffer_Release(&view);
        return misfit();
    }
    Points points = {(size_t)view.shape[0], (size_t)view.shape[1], NULL, exponent};
    points.blocks = PyMem_RawCalloc(blocks_length(&points), sizeof(double));
    Kernel *self = (Kernel *)(points.blocks ? type->tp_alloc(type, 0) : PyErr_NoMemory());
    if (self) {
        fill_blocks(&points, view.buf);
        self->points = points;
        self->divisor = divisor;
        self->sum = portable ? sum_portable : fastest_sum();
    } else
        PyMem_RawFree(points.blocks);
    PyBuffer_Release(&view);
    return (PyObject *)self;
}

static void kernel_dealloc(Kernel *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyMem_RawFree(self->points.blocks);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyMethodDef kernel_methods[] = {
    {"one", (PyCFunction)kernel_one, METH_VARARGS, NULL},
    {"many", (PyCFunction)kernel_many, METH_VARARGS, NULL},
    {"assign", (PyCFunction)kernel_assign, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot kernel_slots[] = {
    {Py_tp_new, kernel_new},
    {Py_tp_dealloc, kernel_dealloc},
    {Py_tp_methods, kernel_methods},
    {0, NULL},
};

static PyType_Spec kernel_spec = {
    "coco_clustering.problems._kernel.Kernel", sizeof(Kernel), 0, Py_TPFLAGS_DEFAULT, kernel_slots,
};

/* f(x): as a numpy.float64 if it was counted here, else as a float. None for an unreadable x. */
static PyObject *tally_evaluate(Tally *self, PyObject *x)
{
    double f = 0;
    if (!evaluate_object(self->kernel, x, self->length, &f))
        Py_RETURN_NONE;
    if (!(self->evaluations + 1 < self->due && f >= self->threshold))
        return PyFloat_FromDouble(f);
    self->evaluations++;
    PyObject *value = self->counted->tp_alloc(self->counted, 0);
    if (value)
        ((PyFloatObject *)value)->ob_fval = f;
    return value;
}

static PyObject *tally_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    Kernel *kernel;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(args, "On", &kernel, &length))
        return NULL;
    if (Py_TYPE(kernel)->tp_new != kernel_new || !holds_centres(kernel, length))
        return misfit();
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *counted = numpy ? PyObject_GetAttrString(numpy, "float64") : NULL;
    Py_XDECREF(numpy);
    if (!counted)
        return NULL;
    int is_float = PyType_Check(counted) && PyType_IsSubtype((PyTypeObject *)counted, &PyFloat_Type);
    Tally *self = (Tally *)(is_float ? type->tp_alloc(type, 0) : misfit());
    if (self) {
        self->kernel = (Kernel *)Py_NewRef(kernel);
        self->counted = (PyTypeObject *)Py_NewRef(counted);
        self->length = length;
    }
    Py_DECREF(counted);
    return (PyObject *)self;
}

static void tally_dealloc(Tally *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_DECREF(self->kernel);
    Py_DECREF(self->counted);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyMethodDef tally_methods[] = {
    {"evaluate", (PyCFunction)tally_evaluate, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMemberDef tally_members[] = {
    {"evaluations", T_LONGLONG, offsetof(Tally, evaluations), 0, NULL},
    {"due", T_LONGLONG, offsetof(Tally, due), 0, NULL},
    {"threshold", T_DOUBLE, offsetof(Tally, threshold), 0, NULL},
    {NULL, 0, 0, 0, NULL},
};

static PyType_Slot tally_slots[] = {
    {Py_tp_new, tally_new},
    {Py_tp_dealloc, tally_dealloc},
    {Py_tp_methods, tally_methods},
    {Py_tp_members, tally_members},
    {0, NULL},
};

static PyType_Spec tally_spec = {
    "coco_clustering.problems._kernel.Tally", sizeof(Tally), 0, Py_TPFLAGS_DEFAULT, tally_slots,
};

static int add_type(PyObject *module, const char *name, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    int failed = PyModule_AddObjectRef(module, name, type);
    Py_XDECREF(type);
    return failed;
}

static int fill_module(PyObject *module)
{
    int failed = add_type(module, "Kernel", &kernel_spec) || add_type(module, "Tally", &tally_spec);
    const char *path = fastest_sum() == sum_portable ? "portable" : VECTOR_PATH;
    return failed ? -1 : PyModule_AddStringConstant(module, "PATH", path);
}

static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, fill_module}, {0, NULL}};

static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_slots = module_slots};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&module); }
