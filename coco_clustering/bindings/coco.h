/* COCO's C interface, for the clustering suites of the Python package coco_clustering.
 *
 * The names and signatures are COCO's, so that an experiment written for COCO builds with this
 * file and the coco.c that came with it. The manual's page "languages.md" says what differs.
 */
#ifndef COCO_CLUSTERING_H
#define COCO_CLUSTERING_H 0x@CHECKSUM@

/* Experiments count on COCO's header to bring these. */
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define COCO_NORETURN __attribute__((noreturn))
#define COCO_UNUSED __attribute__((unused))
#elif defined(_MSC_VER)
#define COCO_NORETURN __declspec(noreturn)
#define COCO_UNUSED
#else
#define COCO_NORETURN
#define COCO_UNUSED
#endif
#define COCO_LIKELY(condition) (condition)
#define COCO_UNLIKELY(condition) (condition)

/* What the logs show for these two values. */
#define NAN_FOR_LOGGING 2e21
#define INFINITY_FOR_LOGGING 3e21

/* C89's math.h lacks these four. In C++, isnan and isinf are functions, which a macro would hide. */
#ifndef INFINITY
#define INFINITY HUGE_VAL
#endif
#ifndef NAN
#define NAN (HUGE_VAL * 0)
#endif
#if !defined(isnan) && !defined(__cplusplus)
COCO_UNUSED static int coco_clustering_isnan(double x) { return x != x; }
#define isnan(x) coco_clustering_isnan(x)
#endif
#if !defined(isinf) && !defined(__cplusplus)
COCO_UNUSED static int coco_clustering_isinf(double x) { return fabs(x) > DBL_MAX; }
#define isinf(x) coco_clustering_isinf(x)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct coco_suite_s coco_suite_t;
typedef struct coco_problem_s coco_problem_t;
typedef struct coco_observer_s coco_observer_t;
typedef struct coco_random_state_s coco_random_state_t;
typedef enum { COCO_ERROR, COCO_WARNING, COCO_INFO, COCO_DEBUG } coco_log_level_type_e;

extern const char *coco_version; /* the version of coco_clustering */
COCO_UNUSED static const double coco_pi = 3.141592653589793;
COCO_UNUSED static const double coco_two_pi = 6.283185307179586;

/* ---- Suites ---- */

/* `name` is a shipped suite, such as "clustering", or the path of a suite file. */
coco_suite_t *coco_suite(const char *name, const char *instances, const char *options);
void coco_suite_free(coco_suite_t *suite);

/* Ends the trial on the previous problem. The suite frees the problems that this returns.
 * After the last problem it returns NULL, and a further call starts again with the first.
 * `observer` may be NULL. */
coco_problem_t *coco_suite_get_next_problem(coco_suite_t *suite, coco_observer_t *observer);

/* The caller frees these. They are NULL if the suite, with its options, has no such problem. */
coco_problem_t *coco_suite_get_problem(coco_suite_t *suite, size_t index);
coco_problem_t *coco_suite_get_problem_by_function_dimension_instance(
    coco_suite_t *suite, size_t function, size_t dimension, size_t instance);

/* Indices start at 0, and they count the problems that the suite's options leave out, too. */
size_t coco_suite_get_number_of_problems(const coco_suite_t *suite);
size_t coco_suite_get_function_from_function_index(const coco_suite_t *suite, size_t index);
size_t coco_suite_get_dimension_from_dimension_index(const coco_suite_t *suite, size_t index);
size_t coco_suite_get_instance_from_instance_index(const coco_suite_t *suite, size_t index);
/* If the function lacks that dimension, the result is the number of problems. */
size_t coco_suite_encode_problem_index(const coco_suite_t *suite, size_t function_index,
                                       size_t dimension_index, size_t instance_index);
void coco_suite_decode_problem_index(const coco_suite_t *suite, size_t index,
                                     size_t *function_index, size_t *dimension_index,
                                     size_t *instance_index);

/* ---- Observers ---- */

/* `name` is "bbob" or a suite's name. For "no_observer", the result is NULL. */
coco_observer_t *coco_observer(const char *name, const char *options);
void coco_observer_free(coco_observer_t *observer);
const char *coco_observer_get_result_folder(const coco_observer_t *observer);
void coco_observer_signal_restart(coco_observer_t *observer, coco_problem_t *problem);
coco_problem_t *coco_problem_add_observer(coco_problem_t *problem, coco_observer_t *observer);
/* Writes this observer's log of the trial. The problem stays usable. */
coco_problem_t *coco_problem_remove_observer(coco_problem_t *problem, coco_observer_t *observer);

/* ---- Problems ---- */

/* Sets y[0] to f(x), and counts one evaluation. x holds the k centres, one after the other. */
void coco_evaluate_function(coco_problem_t *problem, const double *x, double *y);
/* There are no constraints, so this does nothing. */
void coco_evaluate_constraint(coco_problem_t *problem, const double *x, double *y);
void coco_recommend_solution(coco_problem_t *problem, const double *x);
/* Ends the trial, and returns when its logs are written. */
void coco_problem_free(coco_problem_t *problem);

const char *coco_problem_get_id(const coco_problem_t *problem);
const char *coco_problem_get_name(const coco_problem_t *problem);
const char *coco_problem_get_type(const coco_problem_t *problem); /* the dataset's name */
size_t coco_problem_get_suite_dep_index(const coco_problem_t *problem);
size_t coco_problem_get_dimension(const coco_problem_t *problem);
size_t coco_problem_get_number_of_objectives(const coco_problem_t *problem);
size_t coco_problem_get_number_of_constraints(const coco_problem_t *problem);
size_t coco_problem_get_number_of_integer_variables(const coco_problem_t *problem);
const double *coco_problem_get_smallest_values_of_interest(const coco_problem_t *problem);
const double *coco_problem_get_largest_values_of_interest(const coco_problem_t *problem);
/* An error, as on each of COCO's problems with one objective. */
const double *coco_problem_get_largest_fvalues_of_interest(const coco_problem_t *problem);
void coco_problem_get_initial_solution(const coco_problem_t *problem, double *x);

size_t coco_problem_get_evaluations(const coco_problem_t *problem);
size_t coco_problem_get_evaluations_constraints(const coco_problem_t *problem);
double coco_problem_get_best_observed_fvalue1(const coco_problem_t *problem);
/* Whether some f had (f - f*) / f* <= 1e-8. */
int coco_problem_final_target_hit(const coco_problem_t *problem);

/* These five reveal the optimum. The trial is then tainted: reports call it not black-box. */
double coco_problem_get_best_value(const coco_problem_t *problem);
double coco_problem_get_final_target_fvalue1(const coco_problem_t *problem);
double depreciated_coco_problem_get_final_target_fvalue1(const coco_problem_t *problem);
int coco_problem_get_best_parameter(coco_problem_t *problem, double *x);
void bbob_problem_best_parameter_print(const coco_problem_t *problem);
int coco_problem_is_tainted(const coco_problem_t *problem);

/* ---- Random numbers: the same seed gives the same numbers as in COCO ---- */

coco_random_state_t *coco_random_new(uint32_t seed);
void coco_random_free(coco_random_state_t *state);
double coco_random_uniform(coco_random_state_t *state);
double coco_random_normal(coco_random_state_t *state);
/* It concerns COCO's noisy problems, so it does nothing here. */
void coco_reset_seeds(void);

/* ---- Memory: release each result with coco_free_memory ---- */

void *coco_allocate_memory(size_t size);
double *coco_allocate_vector(size_t length);
char *coco_strdupf(const char *format, ...);
void coco_free_memory(void *memory);

/* ---- Messages, with the formats of printf ---- */

/* Keeps the open trials as failed, and ends the program. In MATLAB and Octave it raises an
 * error instead. */
COCO_NORETURN void coco_error(const char *format, ...);
void coco_warning(const char *format, ...);
void coco_info(const char *format, ...);
void coco_info_partial(const char *format, ...);
void coco_debug(const char *format, ...);
/* Takes "error", "warning", "info", "debug", or "" for no change. Returns the previous level. */
const char *coco_set_log_level(const char *level);

#ifdef __cplusplus
}
#endif
#endif
