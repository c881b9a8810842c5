/* ---- Requests and replies ----
 *
 * protocol.py, in the package, describes them. One thread at a time talks to Python. A function
 * that takes `trouble` needs the lock; if it fails, it returns 0 and leaves a message there.
 */
#ifndef COCO_CLUSTERING_START_SECONDS
#define COCO_CLUSTERING_START_SECONDS 60
#endif

/* A suite, an observer or a problem, as Python holds it. */
typedef struct {
    uint64_t handle;
    unsigned era;
} Remote;

typedef struct {
    uint64_t kind, handle, first, second, third;
    double value;
    uint64_t size; /* of the payload that follows */
} Request;

typedef struct {
    char *block; /* for the receiver to free */
    const char *unread;
} Reply;

/* An era ends when this process loses its Python: Python dies, the program exits, or this process
 * is a forked child. Objects of an earlier era can only be freed. */
static unsigned current_era;
static char why_the_era_ended[MESSAGE_SIZE];
static int is_connected;
static PER_THREAD volatile int holds_the_lock;

static void take_the_lock(void)
{
    if (holds_the_lock)
        coco_error("A signal handler called COCO in the middle of another call to it.");
    holds_the_lock = 1;
    acquire_mutex();
}

static void release_the_lock(void)
{
    release_mutex();
    holds_the_lock = 0;
}

static void end_the_era(const char *why)
{
    explain(why_the_era_ended, "%s", why);
    is_connected = 0;
    current_era++;
}

#if !defined(_WIN32)
static void leave_python_to_the_parent(void)
{
    end_the_era("A forked child cannot use its parent's suites, observers or problems: their "
                "counts and logs are in the parent. Make a new suite and observer in the child.");
}
#endif

static int send_all(const void *data, size_t size)
{
    size_t done, step;
    for (done = 0; done < size; done += step) {
        step = send_some((const char *)data + done, size - done);
        if (step == 0)
            return 0;
    }
    return 1;
}

static int receive_all(void *data, size_t size)
{
    size_t done, step;
    for (done = 0; done < size; done += step) {
        step = receive_some((char *)data + done, size - done);
        if (step == 0)
            return 0;
    }
    return 1;
}

/* Checks that the process that was just started is Python with our edition of the package. */
static int hear_greeting(const char *python, char *trouble)
{
    char greeting[GREETING_SIZE + 1] = {0}, how[MESSAGE_SIZE];
    int is_silent = 0, has_gone = 0;
    size_t heard = 0;
    while (heard < GREETING_SIZE && !is_silent && !has_gone) {
        is_silent = !python_stirs_within(COCO_CLUSTERING_START_SECONDS);
        if (!is_silent) {
            size_t step = receive_some(greeting + heard, GREETING_SIZE - heard);
            has_gone = step == 0;
            heard += step;
        }
    }
    if (heard == GREETING_SIZE && strcmp(greeting, EDITION) == 0)
        return 1;
    kill_python();
    stop_python(how);
    if (is_silent)
        explain(trouble, "The Python at %s did not answer within %d seconds.", python,
                COCO_CLUSTERING_START_SECONDS);
    else if (has_gone)
        explain(trouble,
                "The Python at %s ended before it answered. It must be Python 3.11 or later, with "
                "%s installed. Run `coco-clustering bindings` again and rebuild, or set "
                "COCO_CLUSTERING_PYTHON to a Python that has the package.",
                python, EDITION);
    else
        explain(trouble,
                "This program's coco.c is from another version of the package: it is from %s, "
                "and the Python at %s has %s. Run `coco-clustering bindings` again and rebuild.",
                EDITION, python, greeting);
    return 0;
}

static int connect_to_python(char *trouble)
{
    static const char *const no_settings[] = {NULL};
    static int is_watching;
    char *chosen = chosen_python(), cause[MESSAGE_SIZE];
    const char *python = chosen ? chosen : USUAL_PYTHON;
    if (!is_watching) {
        watch_the_process();
        watch_for_exit();
        is_watching = 1;
    }
    /* The usual Python gets the paths that it had when it wrote this file. */
    if (start_python(python, chosen ? no_settings : python_variables, cause))
        is_connected = hear_greeting(python, trouble);
    else
        explain(trouble,
                "Cannot start the Python at %s: %s. Run `coco-clustering bindings` again and "
                "rebuild, or set COCO_CLUSTERING_PYTHON to a Python that has coco_clustering.",
                python, cause);
    free(chosen);
    return is_connected;
}

static int send_request(const Request *request, const void *payload)
{
    char both[2048]; /* a call to the system costs far more than a copy */
    size_t size = (size_t)request->size;
    if (size == 0 || size > sizeof both - sizeof *request)
        return send_all(request, sizeof *request) && send_all(payload, size);
    memcpy(both, request, sizeof *request);
    memcpy(both + sizeof *request, payload, size);
    return send_all(both, sizeof *request + size);
}

static int receive_reply(Reply *reply)
{
    uint64_t size;
    if (!receive_all(&size, sizeof size))
        return 0;
    reply->block = (char *)coco_allocate_memory((size_t)size);
    reply->unread = reply->block;
    if (receive_all(reply->block, (size_t)size))
        return 1;
    free(reply->block);
    return 0;
}

static const void *next_field(Reply *reply)
{
    const char *field = reply->unread + sizeof(uint64_t);
    uint64_t size;
    memcpy(&size, reply->unread, sizeof size);
    reply->unread = field + size;
    return field;
}

static void show_warnings(const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        coco_warning("%.*s", (int)length, lines);
        lines += lines[length] ? length + 1 : length;
    }
}

/* Sends a request about `subject`. If `reply` is not NULL, it waits for the reply. */
static int converse(const Remote *subject, Request request, const void *payload, Reply *reply,
                    char *trouble)
{
    const char *error;
    if (subject->era != current_era) {
        explain(trouble, "%s", why_the_era_ended);
        return 0;
    }
    request.handle = subject->handle;
    if (!send_request(&request, payload) || (reply && !receive_reply(reply))) {
        char how[MESSAGE_SIZE];
        stop_python(how);
        explain(trouble,
                "The Python process that writes the logs %s in the middle of the experiment. "
                "The trials that had ended before are safe.",
                how);
        end_the_era(trouble);
        return 0;
    }
    if (!reply)
        return 1;
    error = (const char *)next_field(reply);
    show_warnings((const char *)next_field(reply));
    if (!error[0])
        return 1;
    explain(trouble, "%s", error);
    free(reply->block);
    return 0;
}

static Request request_of(int kind, uint64_t first, uint64_t second, uint64_t third)
{
    Request request = {0, 0, 0, 0, 0, 0.0, 0};
    request.kind = (uint64_t)kind;
    request.first = first;
    request.second = second;
    request.third = third;
    return request;
}

/* `converse`, with the lock taken here, and with coco_error if it fails. */
static void exchange(const Remote *subject, Request request, const void *payload, Reply *reply)
{
    char trouble[MESSAGE_SIZE];
    int succeeded;
    take_the_lock();
    succeeded = converse(subject, request, payload, reply, trouble);
    release_the_lock();
    if (!succeeded)
        coco_error("%s", trouble);
}

static Reply ask(const Remote *subject, Request request)
{
    Reply reply = {NULL, NULL};
    exchange(subject, request, NULL, &reply);
    return reply;
}

static void require_current(const Remote *subject)
{
    if (subject->era != current_era)
        coco_error("%s", why_the_era_ended);
}

/* Has Python make a suite or an observer from these texts, in the program's working directory.
 * It starts Python if none is running. The caller sets the handle from the reply. */
static Reply create(Remote *made, int kind, const char *const *texts, size_t count)
{
    Request request = request_of(kind, 0, 0, 0);
    Reply reply = {NULL, NULL};
    char *directory = working_directory(), *payload, trouble[MESSAGE_SIZE];
    size_t i, size = strlen(directory) + 1;
    int succeeded;
    for (i = 0; i < count; i++)
        size += strlen(texts[i]) + 1;
    payload = (char *)coco_allocate_memory(size);
    request.size = strlen(strcpy(payload, directory)) + 1;
    for (i = 0; i < count; i++)
        request.size += strlen(strcpy(payload + request.size, texts[i])) + 1;
    take_the_lock();
    made->handle = 0;
    made->era = current_era;
    succeeded = (is_connected || connect_to_python(trouble)) &&
                converse(made, request, payload, &reply, trouble);
    release_the_lock();
    free(payload);
    free(directory);
    if (!succeeded)
        coco_error("%s", trouble);
    return reply;
}

/* Lets Python drop a suite or an observer. An object of an earlier era needs nothing. */
static void forget(const Remote *subject)
{
    if (subject->era == current_era)
        exchange(subject, request_of(KIND_FORGET, 0, 0, 0), NULL, NULL);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}
