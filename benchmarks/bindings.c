/* Times observed trials. benchmarks/bindings.py links it with our coco.c, and with COCO's.
 *
 * Each line of input asks for one trial: the solver, the function, the dimension, and the number
 * of evaluations. Each answer holds the trial's CPU seconds, and how many evaluations improved.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "coco.h"

#define POINTS 1000

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* `numbers` holds POINTS rows of uniform numbers from 0 to 1. They become points of the box. */
static long sample(coco_problem_t *problem, double *numbers, long evaluations)
{
    size_t n = coco_problem_get_dimension(problem);
    const double *lower = coco_problem_get_smallest_values_of_interest(problem);
    const double *upper = coco_problem_get_largest_values_of_interest(problem);
    double f, best_f = INFINITY;
    long improvements = 0;
    for (long row = 0; row < POINTS && row < evaluations; row++)
        for (size_t i = 0; i < n; i++)
            numbers[row * n + i] = lower[i] + (upper[i] - lower[i]) * numbers[row * n + i];
    for (long done = 0; done < evaluations; done++) {
        coco_evaluate_function(problem, numbers + done % POINTS * n, &f);
        if (f < best_f) {
            best_f = f;
            improvements++;
        }
    }
    return improvements;
}

/* A (1+1) evolution strategy with the one-fifth rule, whose steps are cut from `numbers`. */
static long climb(coco_problem_t *problem, const double *numbers, long evaluations)
{
    size_t n = coco_problem_get_dimension(problem);
    double width = coco_problem_get_largest_values_of_interest(problem)[0] -
                   coco_problem_get_smallest_values_of_interest(problem)[0];
    double best[n], x[n], f, best_f = INFINITY, step = width / 5;
    long improvements = 0;
    coco_problem_get_initial_solution(problem, best);
    for (long done = 0; done < evaluations; done++) {
        const double *row = numbers + done * 7919 % ((POINTS - 1) * n);
        for (size_t i = 0; i < n; i++)
            x[i] = best[i] + step * (row[i] - 0.5);
        coco_evaluate_function(problem, x, &f);
        if (f < best_f) {
            best_f = f;
            memcpy(best, x, sizeof x);
            step *= 1.5;
            improvements++;
        } else if (step > 1e-20 * width) { /* subnormal numbers would be slow */
            step *= 0.9;
        }
    }
    return improvements;
}

int main(int count, char **arguments)
{
    char solver[16];
    size_t function, n;
    long evaluations;
    if (count != 2)
        return 2;
    coco_set_log_level("error");
    coco_suite_t *suite = coco_suite(arguments[1], "instances: 1", "");
    coco_observer_t *observer = coco_observer("bbob", "");
    while (scanf("%15s %zu %zu %ld", solver, &function, &n, &evaluations) == 4) {
        coco_random_state_t *random = coco_random_new(1);
        double *numbers = coco_allocate_vector(POINTS * n);
        for (size_t i = 0; i < POINTS * n; i++)
            numbers[i] = coco_random_uniform(random);

        double start = cpu_seconds();
        coco_problem_t *problem = coco_problem_add_observer(
            coco_suite_get_problem_by_function_dimension_instance(suite, function, n, 1), observer);
        long improvements = strcmp(solver, "climb") == 0 ? climb(problem, numbers, evaluations)
                                                         : sample(problem, numbers, evaluations);
        coco_problem_free(problem);
        printf("%.9f %ld\n", cpu_seconds() - start, improvements);
        fflush(stdout);

        coco_free_memory(numbers);
        coco_random_free(random);
    }
    coco_observer_free(observer);
    coco_suite_free(suite);
    return 0;
}
