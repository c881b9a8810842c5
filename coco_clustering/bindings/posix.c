/* ---- The Python process, on Linux, macOS and other POSIX systems ----
 *
 * The connection is a pair of sockets and not a pipe, because a socket can be written to without
 * the risk of SIGPIPE. Functions that return an int return 1 for success.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <crt_externs.h>
#define ENVIRONMENT (*_NSGetEnviron())
#else
#ifdef __cplusplus
extern "C" char **environ;
#else
extern char **environ;
extern int kill(pid_t, int); /* hidden if a strict C file includes signal.h before this file */
#endif
#define ENVIRONMENT environ
#endif

/* macOS lacks these two flags. There, fcntl and SO_NOSIGPIPE do their work. */
#ifdef SOCK_CLOEXEC
#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC)
#else
#define SOCKET_TYPE SOCK_STREAM
#endif
#ifdef MSG_NOSIGNAL
#define SEND_FLAGS MSG_NOSIGNAL
#else
#define SEND_FLAGS 0
#endif

static pthread_mutex_t python_mutex = PTHREAD_MUTEX_INITIALIZER;
static pid_t python_id;
static int python_socket = -1;

static void leave_python_to_the_parent(void);

static void acquire_mutex(void)
{
    pthread_mutex_lock(&python_mutex);
}

static void release_mutex(void)
{
    pthread_mutex_unlock(&python_mutex);
}

/* A child that kept the socket open would hide its parent's death from Python. */
static void after_fork_in_child(void)
{
    if (python_socket >= 0)
        close(python_socket);
    python_socket = -1;
    leave_python_to_the_parent();
    release_mutex();
}

static void watch_the_process(void)
{
    pthread_atfork(acquire_mutex, release_mutex, after_fork_in_child);
}

/* Ctrl-C ends a POSIX program without running its exit handlers, so none needs to ask. */
static int is_ending_by_ctrl_c(void)
{
    return 0;
}

/* The value of COCO_CLUSTERING_PYTHON, or NULL. The caller frees it. */
static char *chosen_python(void)
{
    const char *value = getenv("COCO_CLUSTERING_PYTHON");
    return value && value[0] ? coco_strdupf("%s", value) : NULL;
}

/* The caller frees it. */
static char *working_directory(void)
{
    char *path = getcwd(NULL, 0);
    if (!path)
        coco_error("Cannot find the working directory: %s.", strerror(errno));
    return path;
}

static double seconds_used_by(int who)
{
    struct rusage used;
    getrusage(who, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

/* Of this process, and of its children that have ended. */
static double cpu_seconds(void)
{
    return seconds_used_by(RUSAGE_SELF) + seconds_used_by(RUSAGE_CHILDREN);
}

static int is_among(const char *entry, const char *const *settings)
{
    for (; *settings; settings++) {
        size_t length = strcspn(*settings, "=");
        if (strncmp(entry, *settings, length) == 0 && entry[length] == '=')
            return 1;
    }
    return 0;
}

/* This process's environment, in which "NAME=value" sets a variable and "NAME" removes one. */
static const char **environment_with(const char *const *settings)
{
    size_t i, size = 1, used = 0;
    const char **entries;
    for (i = 0; ENVIRONMENT && ENVIRONMENT[i]; i++)
        size++;
    for (i = 0; settings[i]; i++)
        size++;
    entries = (const char **)coco_allocate_memory(size * sizeof *entries);
    for (i = 0; ENVIRONMENT && ENVIRONMENT[i]; i++)
        if (!is_among(ENVIRONMENT[i], settings))
            entries[used++] = ENVIRONMENT[i];
    for (i = 0; settings[i]; i++)
        if (strchr(settings[i], '='))
            entries[used++] = settings[i];
    entries[used] = NULL;
    return entries;
}

/* If the program has closed its standard output, a new socket takes that number, and printf would
 * write into it. So move the socket above the standard streams. */
static int set_aside(int descriptor)
{
#ifdef F_DUPFD_CLOEXEC
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
#else
    int moved = fcntl(descriptor, F_DUPFD, 3);
    fcntl(moved, F_SETFD, FD_CLOEXEC);
#endif
    close(descriptor);
    return moved;
}

/* Returns 0, or the number of the error. */
static int spawn_python(const char *python, const char *const *settings, int its_socket)
{
    const char *arguments[] = {NULL, "-P", "-m", "coco_clustering.bindings", NULL};
    const char **environment = environment_with(settings);
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    int error;
    arguments[0] = python;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, its_socket, 0);
    posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
    /* In a process group of its own, Python does not get the terminal's Ctrl-C. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    error = posix_spawnp(&python_id, python, &streams, &attributes, (char *const *)arguments,
                         (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    free(environment);
    return error;
}

static int start_python(const char *python, const char *const *settings, char *cause)
{
    int ends[2], error;
    if (socketpair(AF_UNIX, SOCKET_TYPE, 0, ends) != 0) {
        explain(cause, "%s", strerror(errno));
        return 0;
    }
    ends[0] = set_aside(ends[0]);
    ends[1] = set_aside(ends[1]);
    error = ends[0] < 0 || ends[1] < 0 ? EMFILE : spawn_python(python, settings, ends[1]);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        explain(cause, "%s", strerror(error));
        return 0;
    }
    python_socket = ends[0];
#ifdef SO_NOSIGPIPE
    {
        int on = 1;
        setsockopt(python_socket, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
    }
#endif
    return 1;
}

/* Whether Python writes something, or hangs up, within this time. */
static int python_stirs_within(int seconds)
{
    struct pollfd watched;
    int steps_left = 100 * seconds; /* short steps, because a signal ends a step early */
    watched.fd = python_socket;
    watched.events = POLLIN;
    while (steps_left-- > 0)
        if (poll(&watched, 1, 10) > 0)
            return 1;
    return 0;
}

/* These two return the number of bytes that they moved, or 0 if Python has gone. */
static size_t send_some(const char *bytes, size_t size)
{
    ssize_t sent;
    do
        sent = send(python_socket, bytes, size, SEND_FLAGS);
    while (sent < 0 && errno == EINTR);
    return sent < 0 ? 0 : (size_t)sent;
}

static size_t receive_some(char *bytes, size_t size)
{
    ssize_t received;
    do
        received = recv(python_socket, bytes, size, 0);
    while (received < 0 && errno == EINTR);
    return received < 0 ? 0 : (size_t)received;
}

static void kill_python(void)
{
    kill(-python_id, SIGKILL);
}

static const char *usual_cause_of(int signal_number)
{
    if (signal_number == SIGTERM)
        return " (SIGTERM, as at a job's time limit)";
    if (signal_number == SIGKILL)
        return " (SIGKILL, as when the memory runs out)";
    return "";
}

/* Hangs up, waits for Python to end, and says how it ended. */
static void stop_python(char *how)
{
    int status;
    pid_t ended;
    shutdown(python_socket, SHUT_RDWR);
    close(python_socket);
    python_socket = -1;
    do
        ended = waitpid(python_id, &status, 0);
    while (ended < 0 && errno == EINTR);
    if (ended < 0) /* the program collects its children itself */
        explain(how, "ended");
    else if (WIFSIGNALED(status))
        explain(how, "was killed by signal %d%s", WTERMSIG(status),
                usual_cause_of(WTERMSIG(status)));
    else
        explain(how, "ended with status %d", WEXITSTATUS(status));
}
