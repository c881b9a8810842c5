/* Stands in for MATLAB or Java, whose wrappers include coco.c. The test supplies mex.h or jni.h. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#ifdef JAVA
#include <jni.h>
#endif

#include "coco.h"

#include "coco.c"

static jmp_buf prompt;

void mexLock(void) { puts("locked"); }

int mexPrintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    return 0;
}

void mexErrMsgIdAndTxt(const char *identifier, const char *format, ...)
{
    va_list arguments;
    printf("%s: ", identifier);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    longjmp(prompt, 1);
}

static coco_suite_t *suite;

int main(void)
{
    coco_observer_t *observer;
    double x[4] = {40, 50, 70, 120}, f;
    int i;
    if (COCO_CLUSTERING_MEX) {
        if (setjmp(prompt) == 0)
            coco_suite("%s%n", "", "");
    }
    suite = coco_suite("clustering", "", "dimensions: 4");
    observer = coco_observer("bbob", "result_folder: c unknown_key: 1");
    for (i = 0; i < 2; i++)
        coco_evaluate_function(coco_suite_get_next_problem(suite, observer), x, &f);
    coco_observer_free(observer);
    return tolower('\0'); /* MATLAB's wrapper calls this without including ctype.h */
}
