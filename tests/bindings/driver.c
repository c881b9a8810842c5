/* Does what its input says: a command on each line, with tabs between the words. It prints the
 * results on one line for each command, so that a test can follow it step by step.
 */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include "coco.h"

static char line[1 << 16], *words[2000];
static double x[2000];
static coco_suite_t *suite;
static coco_observer_t *observers[3]; /* the last stays NULL */
static coco_problem_t *problem, *spare;

static int is(const char *command) { return strcmp(words[0], command) == 0; }
static size_t number(int word) { return (size_t)strtoul(words[word], NULL, 10); }
static void print_size(size_t value) { printf("%lu\t", (unsigned long)value); }

static void print_vector(const double *values)
{
    for (size_t i = 0; i < coco_problem_get_dimension(problem); i++)
        printf("%.17g ", values[i]);
    printf("\t");
}

static void take(coco_problem_t *taken)
{
    problem = taken;
    printf("%s", taken ? coco_problem_get_id(taken) : "none");
}

/* Evaluates the initial solution this many times. */
static void spin(size_t times)
{
    double f;
    coco_problem_get_initial_solution(problem, x);
    for (; times > 0; times--)
        coco_evaluate_function(problem, x, &f);
}

static void exit_at_once(int signal_number) { exit(128 + signal_number); }

static void describe(void)
{
    printf("%s\t%s\t", coco_problem_get_name(problem), coco_problem_get_type(problem));
    print_size(coco_problem_get_suite_dep_index(problem));
    print_size(coco_problem_get_number_of_objectives(problem));
    print_size(coco_problem_get_number_of_constraints(problem));
    print_size(coco_problem_get_number_of_integer_variables(problem));
    print_size(coco_problem_get_evaluations_constraints(problem));
    print_vector(coco_problem_get_smallest_values_of_interest(problem));
    print_vector(coco_problem_get_largest_values_of_interest(problem));
    coco_problem_get_initial_solution(problem, x);
    print_vector(x);
}

static void obey(void)
{
    if (is("suite")) {
        coco_suite_free(suite);
        suite = coco_suite(words[1], words[2], words[3]);
        print_size(coco_suite_get_number_of_problems(suite));
    } else if (is("observer")) {
        coco_observer_free(observers[number(1)]);
        observers[number(1)] = coco_observer(words[2], words[3]);
    } else if (is("folder")) {
        printf("%s", coco_observer_get_result_folder(observers[number(1)]));
    } else if (is("next")) {
        take(coco_suite_get_next_problem(suite, observers[number(1)]));
    } else if (is("loop")) { /* evaluates each problem this often, and holds on to the last */
        coco_problem_t *next;
        while ((next = coco_suite_get_next_problem(suite, observers[number(1)])) != NULL) {
            take(next);
            printf("\t");
            spin(number(2));
        }
    } else if (is("at")) {
        take(coco_suite_get_problem(suite, number(1)));
    } else if (is("with")) {
        take(coco_suite_get_problem_by_function_dimension_instance(suite, number(1), number(2),
                                                                   number(3)));
    } else if (is("swap")) {
        coco_problem_t *other = spare;
        spare = problem;
        problem = other;
    } else if (is("decode")) {
        size_t f, d, i;
        coco_suite_decode_problem_index(suite, number(1), &f, &d, &i);
        print_size(coco_suite_get_function_from_function_index(suite, f));
        print_size(coco_suite_get_dimension_from_dimension_index(suite, d));
        print_size(coco_suite_get_instance_from_instance_index(suite, i));
        print_size(coco_suite_encode_problem_index(suite, f, d, i));
    } else if (is("encode")) {
        print_size(coco_suite_encode_problem_index(suite, number(1), number(2), number(3)));
    } else if (is("observe")) {
        problem = coco_problem_add_observer(problem, observers[number(1)]);
    } else if (is("unobserve")) {
        problem = coco_problem_remove_observer(problem, observers[number(1)]);
    } else if (is("restart")) {
        coco_observer_signal_restart(observers[number(1)], problem);
    } else if (is("recommend")) {
        coco_recommend_solution(problem, x);
    } else if (is("evaluate")) {
        double f;
        coco_evaluate_constraint(problem, x, NULL);
        coco_evaluate_function(problem, x, &f);
        printf("%.17g\t%.17g\t", f, coco_problem_get_best_observed_fvalue1(problem));
        print_size(coco_problem_get_evaluations(problem));
        printf("%d", coco_problem_final_target_hit(problem));
    } else if (is("spin")) {
        spin(number(1));
    } else if (is("think")) { /* uses this many milliseconds of CPU time */
        clock_t start = clock();
        while ((double)(clock() - start) / CLOCKS_PER_SEC < (double)number(1) / 1000) {}
    } else if (is("describe")) {
        describe();
    } else if (is("best_value")) {
        printf("%.17g", coco_problem_get_best_value(problem));
    } else if (is("final_target")) {
        printf("%.17g", depreciated_coco_problem_get_final_target_fvalue1(problem));
    } else if (is("best_parameter")) {
        if (coco_problem_get_best_parameter(problem, x))
            print_vector(x);
    } else if (is("print_parameter")) {
        bbob_problem_best_parameter_print(problem);
    } else if (is("tainted")) {
        printf("%d", coco_problem_is_tainted(problem));
    } else if (is("free")) {
        coco_problem_free(problem);
    } else if (is("random")) {
        coco_random_state_t *state = coco_random_new((uint32_t)number(1));
        for (size_t left = number(2); left > 0; left--) {
            printf("%.17g\t", coco_random_uniform(state));
            printf("%.17g\t", coco_random_normal(state));
        }
        coco_random_free(state);
    } else if (is("say")) {
        char *text = coco_strdupf("%s %d", words[2], 7);
        printf("%s\t", coco_set_log_level(words[1]));
        coco_warning("%s", text);
        coco_info_partial("%s", text);
        coco_debug("%s", text);
        coco_free_memory(text);
    } else if (is("chdir")) {
        if (chdir(words[1]) != 0)
            abort();
    } else if (is("error")) {
        coco_error("%s", words[1]);
    } else if (is("exit")) {
        exit((int)number(1));
    } else if (is("crash")) {
        abort();
    } else if (is("handle_ctrl_c")) {
        signal(SIGINT, number(1) ? exit_at_once : SIG_IGN);
#ifndef _WIN32
    } else if (is("fork")) { /* the child obeys the next lines, until it ends */
        int status;
        pid_t child = fork();
        if (child && waitpid(child, &status, 0) == child)
            printf("the child ended with %d", WEXITSTATUS(status));
        else
            printf("%ld", (long)getpid());
#endif
    } else {
        fprintf(stderr, "unknown command %s\n", words[0]);
        abort();
    }
}

int main(void)
{
    coco_set_log_level("warning");
    while (fgets(line, sizeof line, stdin)) {
        int count = 1;
        line[strcspn(line, "\n")] = '\0';
        words[0] = line;
        for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab + 1, '\t')) {
            *tab = '\0';
            words[count++] = tab + 1;
        }
        for (int i = 1; i < count; i++)
            x[i - 1] = strtod(words[i], NULL);
        obey();
        printf("\n");
        fflush(stdout);
    }
    coco_observer_free(observers[0]); /* before the last trial ends, as COCO's examples do */
    coco_observer_free(observers[1]);
    coco_suite_free(suite);
    return 0;
}
