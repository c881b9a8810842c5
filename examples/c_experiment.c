/* A COCO experiment in C: a (1+1) evolution strategy on the clustering suite. */
#include <string.h>

#include "coco.h"

#define EVALUATIONS_PER_DIMENSION 100

static void solve(coco_problem_t *problem, coco_random_state_t *random)
{
    size_t n = coco_problem_get_dimension(problem);
    const double *lower = coco_problem_get_smallest_values_of_interest(problem);
    const double *upper = coco_problem_get_largest_values_of_interest(problem);
    double *best = coco_allocate_vector(n), *x = coco_allocate_vector(n);
    double best_f, f, step = 0.2; /* as a share of the box's width */

    coco_problem_get_initial_solution(problem, best);
    coco_evaluate_function(problem, best, &best_f);
    while (coco_problem_get_evaluations(problem) < EVALUATIONS_PER_DIMENSION * n &&
           !coco_problem_final_target_hit(problem)) {
        for (size_t i = 0; i < n; i++)
            x[i] = best[i] + step * (upper[i] - lower[i]) * coco_random_normal(random);
        coco_evaluate_function(problem, x, &f);
        if (f < best_f) {
            best_f = f;
            memcpy(best, x, n * sizeof *x);
            step *= 1.5;
        } else {
            step *= 0.9;
        }
    }
    coco_free_memory(best);
    coco_free_memory(x);
}

int main(void)
{
    coco_suite_t *suite = coco_suite("clustering", "instances: 1-3", "");
    coco_observer_t *observer = coco_observer("bbob", "result_folder: es algorithm_name: ES");
    coco_random_state_t *random = coco_random_new(1);
    coco_problem_t *problem;

    while ((problem = coco_suite_get_next_problem(suite, observer)) != NULL)
        solve(problem, random);

    coco_random_free(random);
    coco_observer_free(observer);
    coco_suite_free(suite);
    return 0;
}
