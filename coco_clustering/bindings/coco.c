/* COCO's C interface, for the clustering suites of the Python package coco_clustering.
 *
 * On first use, this code starts one Python process, which holds the suites and writes the logs.
 * The objective is computed here. Python hears only of the evaluations that a log can need.
 *
 * The file builds as C89, as any later C, and as C++. `coco-clustering bindings` puts it together
 * from several parts, and gives a prefix to every name that coco.h does not declare.
 */
#if !defined(_DEFAULT_SOURCE) && defined(__linux__)
#define _DEFAULT_SOURCE 1 /* keeps POSIX and C99's library visible under -std=c89 and -std=c99 */
#endif

/* A wrapper may have included another coco.h already: COCO's, or an older one of ours. */
#if defined(COCOEX_COCO_H) || defined(__COCO_H__) ||                                              \
    (defined(COCO_CLUSTERING_H) && COCO_CLUSTERING_H != 0x@CHECKSUM@)
#error "This coco.c needs the coco.h that `coco-clustering bindings` wrote with it."
#endif

/* As COCO's coco.c does, this one holds a copy of the header, so the two may lie apart. */
#include "coco.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Wrappers that include COCO's coco.c count on it to bring these, too. */
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <time.h>

/* ---- Settings, from the Python that wrote this file ---- */

@SETTINGS@

/* ---- The host ---- */

/* Octave defines no macro for a MEX file, but it puts mex.h on the include path. */
#if !defined(COCO_CLUSTERING_MEX) && defined(__has_include)
#if __has_include(<mex.h>)
#define COCO_CLUSTERING_MEX 1
#endif
#endif
#if !defined(COCO_CLUSTERING_MEX) && defined(MATLAB_MEX_FILE)
#define COCO_CLUSTERING_MEX 1
#endif
#if !defined(COCO_CLUSTERING_MEX)
#define COCO_CLUSTERING_MEX 0
#endif
#if COCO_CLUSTERING_MEX
#include <mex.h>
#endif

#if defined(__GNUC__)
#define PER_THREAD __thread
#else
#define PER_THREAD __declspec(thread)
#endif

#define MESSAGE_SIZE 4096

const char *coco_version = PACKAGE_VERSION;

static void fail_open_trials(const char *reason);
static void watch_for_exit(void);

/* ---- The objective ---- */

/* f must have the same bits as in Python, so the compiler may not rearrange the arithmetic. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||    \
    defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "-ffast-math, -Ofast and their parts change the values of f. For coco.c alone, add \
-fno-fast-math after them (MSVC: /fp:precise). In CMake: \
set_source_files_properties(coco.c PROPERTIES COMPILE_OPTIONS -fno-fast-math)"
#endif
#if defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ < 0)
#error "x87 arithmetic changes the values of f. Compile coco.c with -msse2 -mfpmath=sse."
#endif

/* Nor may it fuse a product with a sum. GCC also needs -O3 to keep the points in registers. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#if defined(__x86_64__)
#include <immintrin.h> /* the pragma is not meant for this header, and would slow it down */
#endif
#pragma GCC push_options
#pragma GCC optimize("O3", "fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif
#if !defined(__cplusplus) && !defined(__STDC_VERSION__)
#define inline __inline /* C89 lacks the keyword */
#endif
#if defined(__MINGW32__) && !defined(__cplusplus) && !defined(isfinite)
#define isfinite(x) __builtin_isfinite(x) /* MinGW hides it under -std=c89 */
#endif

#include "../problems/arithmetic.h"

#undef inline
#if defined(__clang__)
#pragma STDC FP_CONTRACT DEFAULT
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif

#include "messages.c"

#include "random.c"

#if defined(_WIN32)
#include "windows.c"
#else
#include "posix.c"
#endif

#include "connection.c"

#include "observers.c"

#include "problems.c"

#include "suites.c"

#include "exit.c"
