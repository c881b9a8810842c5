/* ---- Problems ----
 *
 * Python must hear of an evaluation if it improves on what the observers have seen, or if it is
 * due: it is on the schedule that Python sent, or it follows a restart. The program never waits
 * for an answer to these reports.
 */
#define NEVER ((uint64_t)-1)
#define CACHE_LINE 64

struct coco_problem_s {
    Remote remote;

    /* The objective. */
    Points points;
    Sum sum;
    size_t k, dimension;
    double divisor, final_target;
    char *storage; /* holds the points */

    /* The trial. */
    uint64_t evaluations, due;
    double best_f;
    double threshold; /* the best value since the last observer came */
    size_t observers;
    const uint64_t *schedule; /* the rest of it; it lies in `schedule_block` */
    char *schedule_block;
    volatile int is_computing;
    int is_tainted, has_ended;
    int has_written_its_logs; /* whether `end_logs` took its observers away */
    int refuses_evaluations;  /* from then on, until the program adds or removes an observer */

    /* The description, which lies in `block`. */
    size_t index;
    const double *lower, *upper, *initial;
    const char *id, *name, *dataset;
    char *block;

    coco_problem_t **owner;        /* where a suite keeps this as its current problem, or NULL */
    coco_problem_t *older, *newer; /* in the list of open trials */
};

static coco_problem_t *oldest_open;
static coco_problem_t *newest_open;

/* The kernel is faster if no vector of points lies across two cache lines. */
static void set_points(coco_problem_t *problem, const double *rows)
{
    Points *points = &problem->points;
    size_t size = blocks_length(points) * sizeof(double), offset;
    problem->storage = (char *)coco_allocate_memory(size + CACHE_LINE);
    memset(problem->storage, 0, size + CACHE_LINE);
    offset = CACHE_LINE - (size_t)((uintptr_t)problem->storage % CACHE_LINE);
    points->blocks = (double *)(void *)(problem->storage + offset);
    fill_blocks(points, rows);
}

/* Asks a suite for a problem. Returns NULL if it has no such problem. */
static coco_problem_t *open_problem(const Remote *suite, Request request)
{
    Reply reply = ask(suite, request);
    uint64_t handle = *(const uint64_t *)next_field(&reply);
    const uint64_t *integers;
    const double *reals;
    coco_problem_t *problem;
    if (!handle) {
        free(reply.block);
        return NULL;
    }
    problem = (coco_problem_t *)coco_allocate_memory(sizeof *problem);
    memset(problem, 0, sizeof *problem);
    problem->remote.handle = handle;
    problem->remote.era = suite->era;
    problem->block = reply.block;

    integers = (const uint64_t *)next_field(&reply);
    problem->index = (size_t)integers[0];
    problem->k = (size_t)integers[1];
    problem->points.n = (size_t)integers[2];
    problem->points.d = (size_t)integers[3];
    problem->points.exponent = (int)integers[4];
    reals = (const double *)next_field(&reply);
    problem->divisor = reals[0];
    problem->final_target = reals[1];
    set_points(problem, (const double *)next_field(&reply));
    problem->lower = (const double *)next_field(&reply);
    problem->upper = (const double *)next_field(&reply);
    problem->initial = (const double *)next_field(&reply);
    problem->id = (const char *)next_field(&reply);
    problem->name = (const char *)next_field(&reply);
    problem->dataset = (const char *)next_field(&reply);

    problem->sum = fastest_sum();
    problem->dimension = problem->k * problem->points.d;
    problem->best_f = problem->threshold = HUGE_VAL;
    problem->due = NEVER;

    take_the_lock();
    problem->older = newest_open;
    if (newest_open)
        newest_open->newer = problem;
    else
        oldest_open = problem;
    newest_open = problem;
    release_the_lock();
    return problem;
}

static void require_open(const coco_problem_t *problem)
{
    require_current(&problem->remote);
    if (problem->has_ended)
        coco_error("The trial on %s has ended, because its suite moved on.", problem->id);
}

/* A request about a problem carries its count of evaluations, and the program's CPU time. */
static Request timed_request(int kind, const coco_problem_t *problem, uint64_t observer)
{
    Request request = request_of(kind, problem->evaluations, observer, 0);
    request.value = cpu_seconds();
    return request;
}

static void send_solution(int kind, const coco_problem_t *problem, const double *x, double f)
{
    Request request = request_of(kind, problem->evaluations, 0, 0);
    request.value = f;
    request.size = problem->dimension * sizeof *x;
    exchange(&problem->remote, request, x, NULL);
}

static void plan(coco_problem_t *problem)
{
    while (problem->observers && *problem->schedule <= problem->evaluations)
        problem->schedule++;
    problem->due = problem->observers ? *problem->schedule : NEVER;
}

static void report(coco_problem_t *problem, const double *x, double f)
{
    require_open(problem);
    if (problem->refuses_evaluations)
        coco_error("The trial on %s was logged when coco_suite_get_next_problem returned NULL, so "
                   "this evaluation cannot be added to it. Evaluate inside the loop. Or, if it "
                   "is not to be logged, call coco_problem_remove_observer first.",
                   problem->id);
    if (f < problem->threshold)
        problem->threshold = f;
    if (f < problem->best_f)
        problem->best_f = f;
    if (problem->observers)
        send_solution(KIND_EVALUATED, problem, x, f);
    plan(problem);
}

void coco_evaluate_function(coco_problem_t *problem, const double *x, double *y)
{
    double f;
    /* This is no lock, but threads that share a problem soon run into it. */
    if (problem->is_computing)
        coco_error("Two threads evaluate %s at once, which would spoil its count. Give each "
                   "thread a problem of its own.",
                   problem->id);
    problem->is_computing = 1;
    f = non_finite(x, problem->dimension);
    if (f == 0)
        f = problem->sum(&problem->points, x, problem->k) / problem->divisor;
    problem->evaluations++;
    problem->is_computing = 0;
    if (f < problem->threshold || problem->evaluations >= problem->due ||
        problem->remote.era != current_era)
        report(problem, x, f);
    y[0] = f;
}

void coco_evaluate_constraint(coco_problem_t *problem, const double *x, double *y)
{
    (void)problem, (void)x, (void)y;
}

void coco_recommend_solution(coco_problem_t *problem, const double *x)
{
    require_open(problem);
    if (problem->observers)
        send_solution(KIND_RECOMMEND, problem, x, 0);
    else
        coco_warning("A recommendation has no effect on a problem that is not observed.");
}

coco_problem_t *coco_problem_add_observer(coco_problem_t *problem, coco_observer_t *observer)
{
    Reply reply;
    if (!problem || !observer)
        return problem;
    require_open(problem);
    require_current(&observer->remote);
    reply = ask(&problem->remote, timed_request(KIND_OBSERVE, problem, observer->remote.handle));
    free(problem->schedule_block);
    problem->schedule_block = reply.block;
    problem->schedule = (const uint64_t *)next_field(&reply);
    problem->observers++;
    problem->refuses_evaluations = 0;
    problem->threshold = HUGE_VAL;
    problem->due = problem->evaluations + 1;
    return problem;
}

coco_problem_t *coco_problem_remove_observer(coco_problem_t *problem, coco_observer_t *observer)
{
    Request request;
    if (!problem || !observer)
        return problem;
    require_open(problem);
    require_current(&observer->remote);
    if (problem->has_written_its_logs && !problem->observers) {
        problem->refuses_evaluations = 0;
        return problem;
    }
    request = timed_request(KIND_STOP_OBSERVING, problem, observer->remote.handle);
    free(ask(&problem->remote, request).block);
    problem->observers--;
    return problem;
}

void coco_observer_signal_restart(coco_observer_t *observer, coco_problem_t *problem)
{
    Request request;
    if (!problem || !observer)
        return;
    require_open(problem);
    require_current(&observer->remote);
    request = request_of(KIND_RESTART, problem->evaluations, observer->remote.handle, 0);
    exchange(&problem->remote, request, NULL, NULL);
    problem->due = problem->evaluations + 1;
}

/* For the last problem of a loop, which COCO leaves usable. Its logs are written now, so that
 * nothing that the program does after the loop can harm or change them. A problem that has not
 * been evaluated has nothing to write, and keeps its observers. */
static void end_logs(coco_problem_t *problem)
{
    if (problem->observers && problem->evaluations) {
        problem->observers = 0;
        problem->has_written_its_logs = problem->refuses_evaluations = 1;
        problem->due = problem->evaluations + 1;
        free(ask(&problem->remote, timed_request(KIND_END_LOGS, problem, 0)).block);
    }
}

/* Ends an open trial as complete, failed or interrupted, and waits until its logs are written. */
static int end_trial(coco_problem_t *problem, int kind, const char *reason, char *trouble)
{
    Request request = timed_request(kind, problem, 0);
    Reply reply = {NULL, NULL};
    if (problem->older)
        problem->older->newer = problem->newer;
    else
        oldest_open = problem->newer;
    if (problem->newer)
        problem->newer->older = problem->older;
    else
        newest_open = problem->older;
    problem->has_ended = 1;
    problem->due = 0; /* so that a further evaluation is noticed */
    if (problem->remote.era != current_era)
        return 1; /* the trial is the parent's, or its loss has been reported */
    request.size = strlen(reason) + 1;
    if (!converse(&problem->remote, request, reason, &reply, trouble))
        return 0;
    free(reply.block);
    return 1;
}

static void complete_trial(coco_problem_t *problem)
{
    char trouble[MESSAGE_SIZE];
    int succeeded;
    take_the_lock();
    succeeded = problem->has_ended || end_trial(problem, KIND_COMPLETE, "", trouble);
    release_the_lock();
    if (!succeeded)
        coco_error("%s", trouble);
}

void coco_problem_free(coco_problem_t *problem)
{
    if (problem) {
        complete_trial(problem);
        if (problem->owner)
            *problem->owner = NULL;
        free(problem->storage);
        free(problem->schedule_block);
        free(problem->block);
        free(problem);
    }
}

/* Returns f*, and fills in its solution unless x is NULL. */
static double reveal_optimum(const coco_problem_t *problem, double *x)
{
    Reply reply;
    double f_star;
    require_open(problem);
    reply = ask(&problem->remote, timed_request(KIND_REVEAL_OPTIMUM, problem, 0));
    ((coco_problem_t *)problem)->is_tainted = 1; /* COCO's signatures call the problem const */
    f_star = *(const double *)next_field(&reply);
    if (x)
        memcpy(x, next_field(&reply), problem->dimension * sizeof *x);
    free(reply.block);
    return f_star;
}

double coco_problem_get_best_value(const coco_problem_t *problem)
{
    return reveal_optimum(problem, NULL);
}

double coco_problem_get_final_target_fvalue1(const coco_problem_t *problem)
{
    reveal_optimum(problem, NULL);
    return problem->final_target;
}

double depreciated_coco_problem_get_final_target_fvalue1(const coco_problem_t *problem)
{
    return coco_problem_get_final_target_fvalue1(problem);
}

int coco_problem_get_best_parameter(coco_problem_t *problem, double *x)
{
    reveal_optimum(problem, x);
    return 1;
}

void bbob_problem_best_parameter_print(const coco_problem_t *problem)
{
    const char *name = "._bbob_problem_best_parameter.txt";
    double *x = coco_allocate_vector(problem->dimension);
    FILE *file;
    size_t i;
    reveal_optimum(problem, x);
    file = fopen(name, "w");
    for (i = 0; file && i < problem->dimension; i++)
        fprintf(file, " %.16f ", x[i]);
    free(x);
    if (!file || fclose(file) != 0)
        coco_error("Cannot write %s: %s.", name, strerror(errno));
}

int coco_problem_is_tainted(const coco_problem_t *problem)
{
    return problem->is_tainted;
}

int coco_problem_final_target_hit(const coco_problem_t *problem)
{
    return problem->best_f <= problem->final_target;
}

double coco_problem_get_best_observed_fvalue1(const coco_problem_t *problem)
{
    return problem->best_f < DBL_MAX ? problem->best_f : DBL_MAX;
}

size_t coco_problem_get_evaluations(const coco_problem_t *problem)
{
    return (size_t)problem->evaluations;
}

const char *coco_problem_get_id(const coco_problem_t *problem)
{
    return problem->id;
}

const char *coco_problem_get_name(const coco_problem_t *problem)
{
    return problem->name;
}

const char *coco_problem_get_type(const coco_problem_t *problem)
{
    return problem->dataset;
}

size_t coco_problem_get_suite_dep_index(const coco_problem_t *problem)
{
    return problem->index;
}

size_t coco_problem_get_dimension(const coco_problem_t *problem)
{
    return problem->dimension;
}

const double *coco_problem_get_smallest_values_of_interest(const coco_problem_t *problem)
{
    return problem->lower;
}

const double *coco_problem_get_largest_values_of_interest(const coco_problem_t *problem)
{
    return problem->upper;
}

void coco_problem_get_initial_solution(const coco_problem_t *problem, double *x)
{
    memcpy(x, problem->initial, problem->dimension * sizeof *x);
}

const double *coco_problem_get_largest_fvalues_of_interest(const coco_problem_t *problem)
{
    coco_error("%s has one objective, so it has no largest f-values of interest.", problem->id);
}

size_t coco_problem_get_number_of_objectives(const coco_problem_t *problem)
{
    (void)problem;
    return 1;
}

size_t coco_problem_get_number_of_constraints(const coco_problem_t *problem)
{
    (void)problem;
    return 0;
}

size_t coco_problem_get_evaluations_constraints(const coco_problem_t *problem)
{
    (void)problem;
    return 0;
}

size_t coco_problem_get_number_of_integer_variables(const coco_problem_t *problem)
{
    (void)problem;
    return 0;
}
