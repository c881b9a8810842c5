// Four threads, each on a problem of its own, with one observer. With the argument "share", they
// all evaluate the first problem. The suite is freed by a destructor that runs after exit().
#include <cstdio>
#include <vector>

#include <pthread.h>

extern "C" {
#include "coco.h"
}

static struct Experiment {
    coco_suite_t *suite;
    coco_observer_t *observer;
    ~Experiment()
    {
        coco_observer_free(observer);
        coco_suite_free(suite);
    }
} experiment;

static coco_problem_t *shared;

// Shrinks the initial solution towards the origin, and prints as it goes.
static void *solve(void *index)
{
    coco_problem_t *problem = shared;
    if (!shared) {
        problem = coco_suite_get_problem(experiment.suite, *static_cast<size_t *>(index));
        problem = coco_problem_add_observer(problem, experiment.observer);
    }
    std::vector<double> x(coco_problem_get_dimension(problem));
    coco_problem_get_initial_solution(problem, x.data());
    for (int step = 0; shared || step < 2000; step++) {
        double f;
        coco_evaluate_function(problem, x.data(), &f);
        if (!shared) {
            std::printf("f = %g\n", f);
            for (double &coordinate : x)
                coordinate *= 0.999;
        }
    }
    coco_problem_free(problem);
    return nullptr;
}

int main(int count, char **)
{
    experiment.suite = coco_suite("clustering", "instances: 1", "");
    experiment.observer = coco_observer("bbob", "result_folder: c");
    if (count > 1)
        shared = coco_suite_get_next_problem(experiment.suite, experiment.observer);
    size_t indices[] = {0, 5, 10, 26};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], nullptr, solve, &indices[i]);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}
