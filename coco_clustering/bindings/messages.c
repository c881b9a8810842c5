/* ---- Memory and messages ---- */

void *coco_allocate_memory(size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory)
        coco_error("The memory ran out, at a request for %.0f bytes.", (double)size);
    return memory;
}

double *coco_allocate_vector(size_t length)
{
    if (length > (size_t)-1 / sizeof(double))
        coco_error("A vector of %.0f numbers cannot fit in memory.", (double)length);
    return (double *)coco_allocate_memory(length * sizeof(double));
}

void coco_free_memory(void *memory)
{
    free(memory);
}

/* Measuring the text uses up one list of arguments, and C89 cannot copy a list. So callers start
 * two lists of the same arguments. */
static char *formatted(const char *format, va_list to_measure, va_list to_print)
{
    int length = vsnprintf(NULL, 0, format, to_measure);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = (char *)coco_allocate_memory(size);
    text[0] = '\0';
    vsnprintf(text, size, format, to_print);
    return text;
}

/* Sets `text` from the arguments after `format`. The caller frees it. */
#define FORMAT_ARGUMENTS(text, format)                                                            \
    do {                                                                                          \
        va_list to_measure, to_print;                                                             \
        va_start(to_measure, format);                                                             \
        va_start(to_print, format);                                                               \
        text = formatted(format, to_measure, to_print);                                           \
        va_end(to_print);                                                                         \
        va_end(to_measure);                                                                       \
    } while (0)

char *coco_strdupf(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    return text;
}

/* Writes a message into a buffer of MESSAGE_SIZE bytes, cutting it if it must. */
static void explain(char *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    message[MESSAGE_SIZE - 1] = '\0';
}

static int log_level = COCO_INFO;

const char *coco_set_log_level(const char *level)
{
    static const char *const names[] = {"error", "warning", "info", "debug"};
    const char *previous = names[log_level];
    int i;
    for (i = COCO_ERROR; level && i <= COCO_DEBUG; i++) {
        if (strcmp(level, names[i]) == 0) {
            log_level = i;
            return previous;
        }
    }
    if (level && level[0])
        coco_warning("Unknown log level '%s'. Choose from error, warning, info, debug.", level);
    return previous;
}

static void show(int level, const char *before, const char *text, const char *after)
{
    if (level <= log_level) {
#if COCO_CLUSTERING_MEX
        mexPrintf("%s%s%s", before, text, after);
#else
        FILE *stream = level <= COCO_WARNING ? stderr : stdout;
        fprintf(stream, "%s%s%s", before, text, after);
        fflush(stream);
#endif
    }
}

void coco_warning(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    show(COCO_WARNING, "COCO WARNING: ", text, "\n");
    free(text);
}

void coco_info(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    show(COCO_INFO, "COCO INFO: ", text, "\n");
    free(text);
}

void coco_info_partial(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    show(COCO_INFO, "", text, "");
    free(text);
}

void coco_debug(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    show(COCO_DEBUG, "COCO DEBUG: ", text, "\n");
    free(text);
}

void coco_error(const char *format, ...)
{
    char message[MESSAGE_SIZE]; /* not allocated: the error may be that the memory ran out */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    message[sizeof message - 1] = '\0';
#if COCO_CLUSTERING_MEX
    mexErrMsgIdAndTxt("coco:error", "%s", message); /* goes back to the interpreter */
#endif
    show(COCO_ERROR, "COCO FATAL ERROR: ", message, "\n");
    fail_open_trials(message);
    exit(EXIT_FAILURE);
}
