/* ---- Suites ---- */

struct coco_suite_s {
    Remote remote;
    size_t size;

    /* The indices of the problems that the options select. They lie in `block`. */
    const uint64_t *selected;
    size_t number_selected;
    char *block;

    /* The loop of coco_suite_get_next_problem. */
    size_t position;         /* of its next problem, in `selected` */
    coco_problem_t *current; /* the last problem that it returned */
};

coco_suite_t *coco_suite(const char *name, const char *instances, const char *options)
{
    const char *texts[3];
    const uint64_t *integers;
    coco_suite_t *suite;
    Remote remote;
    Reply reply;
    texts[0] = or_empty(name);
    texts[1] = or_empty(instances);
    texts[2] = or_empty(options);
    reply = create(&remote, KIND_NEW_SUITE, texts, 3);
    integers = (const uint64_t *)next_field(&reply);
    remote.handle = integers[0];
    suite = (coco_suite_t *)coco_allocate_memory(sizeof *suite);
    suite->remote = remote;
    suite->size = (size_t)integers[1];
    suite->number_selected = (size_t)integers[2];
    suite->selected = (const uint64_t *)next_field(&reply);
    suite->block = reply.block;
    suite->position = 0;
    suite->current = NULL;
    return suite;
}

void coco_suite_free(coco_suite_t *suite)
{
    if (suite) {
        coco_problem_free(suite->current);
        forget(&suite->remote);
        free(suite->block);
        free(suite);
    }
}

static int differ_in_more_than_instance(const coco_problem_t *one, const coco_problem_t *other)
{
    return one->k != other->k || strcmp(one->dataset, other->dataset) != 0;
}

coco_problem_t *coco_suite_get_next_problem(coco_suite_t *suite, coco_observer_t *observer)
{
    coco_problem_t *problem;
    int is_first = suite->position == 0;
    if (suite->position == suite->number_selected) {
        suite->position = 0; /* as in COCO, a further call begins another loop */
        if (suite->current)
            end_logs(suite->current);
        return NULL;
    }
    if (suite->current)
        complete_trial(suite->current);
    problem = coco_suite_get_problem(suite, (size_t)suite->selected[suite->position++]);
    if (is_first || !suite->current || differ_in_more_than_instance(problem, suite->current))
        coco_info("%s, k=%lu, dimension %lu", problem->dataset, (unsigned long)problem->k,
                  (unsigned long)problem->dimension);
    coco_problem_free(suite->current);
    suite->current = problem;
    problem->owner = &suite->current;
    return coco_problem_add_observer(problem, observer);
}

coco_problem_t *coco_suite_get_problem(coco_suite_t *suite, size_t index)
{
    return open_problem(&suite->remote, request_of(KIND_PROBLEM_AT, index, 0, 0));
}

coco_problem_t *coco_suite_get_problem_by_function_dimension_instance(
    coco_suite_t *suite, size_t function, size_t dimension, size_t instance)
{
    Request request = request_of(KIND_PROBLEM_WITH, function, dimension, instance);
    return open_problem(&suite->remote, request);
}

size_t coco_suite_get_number_of_problems(const coco_suite_t *suite)
{
    return suite->size;
}

static size_t ask_for_number(const coco_suite_t *suite, Request request)
{
    Reply reply = ask(&suite->remote, request);
    uint64_t number = *(const uint64_t *)next_field(&reply);
    free(reply.block);
    return (size_t)number;
}

size_t coco_suite_get_function_from_function_index(const coco_suite_t *suite, size_t index)
{
    return ask_for_number(suite, request_of(KIND_FUNCTION_AT, index, 0, 0));
}

size_t coco_suite_get_dimension_from_dimension_index(const coco_suite_t *suite, size_t index)
{
    return ask_for_number(suite, request_of(KIND_DIMENSION_AT, index, 0, 0));
}

size_t coco_suite_get_instance_from_instance_index(const coco_suite_t *suite, size_t index)
{
    return ask_for_number(suite, request_of(KIND_INSTANCE_AT, index, 0, 0));
}

size_t coco_suite_encode_problem_index(const coco_suite_t *suite, size_t function_index,
                                       size_t dimension_index, size_t instance_index)
{
    Request request = request_of(KIND_ENCODE, function_index, dimension_index, instance_index);
    return ask_for_number(suite, request);
}

void coco_suite_decode_problem_index(const coco_suite_t *suite, size_t index,
                                     size_t *function_index, size_t *dimension_index,
                                     size_t *instance_index)
{
    Reply reply = ask(&suite->remote, request_of(KIND_DECODE, index, 0, 0));
    const uint64_t *indices = (const uint64_t *)next_field(&reply);
    *function_index = (size_t)indices[0];
    *dimension_index = (size_t)indices[1];
    *instance_index = (size_t)indices[2];
    free(reply.block);
}
