/* ---- The Python process, on Windows ----
 *
 * The functions are those of the POSIX part below, which has their comments. The connection is a
 * pipe that runs both ways. Paths are held in UTF-8.
 */
#include <wchar.h>
#include <windows.h>

static SRWLOCK python_mutex = SRWLOCK_INIT;
static HANDLE python_process;
static HANDLE python_pipe;
static volatile int got_ctrl_c;

static void acquire_mutex(void)
{
    AcquireSRWLockExclusive(&python_mutex);
}

static void release_mutex(void)
{
    ReleaseSRWLockExclusive(&python_mutex);
}

/* Windows may run the exit handlers after Ctrl-C, and that must not pass for a normal exit. */
static BOOL WINAPI notice_ctrl_c(DWORD event)
{
    (void)event;
    got_ctrl_c = 1;
    return FALSE; /* the event takes its usual course */
}

static void watch_the_process(void)
{
    SetConsoleCtrlHandler(notice_ctrl_c, TRUE);
}

static int is_ending_by_ctrl_c(void)
{
    return got_ctrl_c;
}

static wchar_t *widened(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = (wchar_t *)coco_allocate_memory((size_t)length * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static char *narrowed(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = (char *)coco_allocate_memory((size_t)size);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

static char *chosen_python(void)
{
    const wchar_t *value = _wgetenv(L"COCO_CLUSTERING_PYTHON");
    return value && value[0] ? narrowed(value) : NULL;
}

static char *working_directory(void)
{
    wchar_t *wide = _wgetcwd(NULL, 0);
    char *path;
    if (!wide)
        coco_error("Cannot find the working directory: %s.", strerror(errno));
    path = narrowed(wide);
    free(wide);
    return path;
}

static double seconds_in(FILETIME span)
{
    return (span.dwHighDateTime * 4294967296.0 + span.dwLowDateTime) / 1e7;
}

static double cpu_seconds(void)
{
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    return seconds_in(kernel) + seconds_in(user);
}

static int is_among(const wchar_t *entry, const char *const *settings)
{
    int found = 0;
    for (; *settings && !found; settings++) {
        wchar_t *setting = widened(*settings);
        size_t length = wcscspn(setting, L"=");
        found = _wcsnicmp(entry, setting, length) == 0 && entry[length] == L'=';
        free(setting);
    }
    return found;
}

/* One block, in which the entries follow each other and an empty one is the last. */
static wchar_t *environment_with(const char *const *settings)
{
    wchar_t *ours = GetEnvironmentStringsW(), *entry, *block, *end;
    size_t i, length = 1;
    for (entry = ours; *entry; entry += wcslen(entry) + 1)
        length += wcslen(entry) + 1;
    for (i = 0; settings[i]; i++)
        length += strlen(settings[i]) + 1;
    block = end = (wchar_t *)coco_allocate_memory(length * sizeof *block);
    for (entry = ours; *entry; entry += wcslen(entry) + 1)
        if (!is_among(entry, settings))
            end += wcslen(wcscpy(end, entry)) + 1;
    for (i = 0; settings[i]; i++)
        if (strchr(settings[i], '='))
            end += MultiByteToWideChar(CP_UTF8, 0, settings[i], -1, end,
                                       (int)strlen(settings[i]) + 1);
    *end = L'\0';
    FreeEnvironmentStringsW(ours);
    return block;
}

/* A handle that Python can inherit. */
static HANDLE open_for_python(const char *name)
{
    SECURITY_ATTRIBUTES inheritable = {sizeof(SECURITY_ATTRIBUTES), NULL, TRUE};
    return CreateFileA(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                       &inheritable, OPEN_EXISTING, 0, NULL);
}

static HANDLE error_stream_for_python(void)
{
    HANDLE self = GetCurrentProcess(), ours = GetStdHandle(STD_ERROR_HANDLE), copy;
    if (ours && ours != INVALID_HANDLE_VALUE &&
        DuplicateHandle(self, ours, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    return open_for_python("NUL");
}

static DWORD spawn_python(const char *python, const char *const *settings, HANDLE its_pipe)
{
    char *command = coco_strdupf("\"%s\" -P -m coco_clustering.bindings", python);
    wchar_t *wide_command = widened(command), *environment = environment_with(settings);
    DWORD flags = CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT, error = 0;
    HANDLE streams[3];
    STARTUPINFOEXW start;
    PROCESS_INFORMATION started;
    SIZE_T size = 0;
    if (!GetConsoleCP()) /* the program has no console, and Python shall not open one */
        flags |= CREATE_NO_WINDOW;
    memset(&start, 0, sizeof start);
    start.StartupInfo.cb = sizeof start;
    start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start.StartupInfo.hStdInput = streams[0] = its_pipe;
    start.StartupInfo.hStdOutput = streams[1] = open_for_python("NUL");
    start.StartupInfo.hStdError = streams[2] = error_stream_for_python();
    /* Python inherits these three handles, and none of the program's own. */
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    start.lpAttributeList = (LPPROC_THREAD_ATTRIBUTE_LIST)coco_allocate_memory(size);
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                              sizeof streams, NULL, NULL);
    if (CreateProcessW(NULL, wide_command, NULL, NULL, TRUE, flags | EXTENDED_STARTUPINFO_PRESENT,
                       environment, NULL, &start.StartupInfo, &started)) {
        python_process = started.hProcess;
        CloseHandle(started.hThread);
    } else {
        error = GetLastError();
    }
    DeleteProcThreadAttributeList(start.lpAttributeList);
    free(start.lpAttributeList);
    CloseHandle(streams[1]);
    CloseHandle(streams[2]);
    free(environment);
    free(wide_command);
    free(command);
    return error;
}

static int start_python(const char *python, const char *const *settings, char *cause)
{
    char name[MESSAGE_SIZE];
    HANDLE its_pipe;
    DWORD error;
    explain(name, "\\\\.\\pipe\\coco-clustering-%lu-%p-%lu", GetCurrentProcessId(),
            (void *)&python_pipe, GetTickCount());
    /* The pipe admits one client, and this process becomes that client at once. */
    python_pipe = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                   PIPE_REJECT_REMOTE_CLIENTS, 1, 65536, 65536, 0, NULL);
    its_pipe = python_pipe == INVALID_HANDLE_VALUE ? python_pipe : open_for_python(name);
    if (its_pipe == INVALID_HANDLE_VALUE) {
        error = GetLastError();
    } else {
        error = spawn_python(python, settings, its_pipe);
        CloseHandle(its_pipe);
    }
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND)
        explain(cause, "No such file or directory");
    else if (error)
        explain(cause, "Windows error %lu", error);
    if (error && python_pipe != INVALID_HANDLE_VALUE)
        CloseHandle(python_pipe);
    return !error;
}

static int python_stirs_within(int seconds)
{
    int steps_left = 100 * seconds;
    DWORD waiting;
    while (steps_left-- > 0) {
        if (!PeekNamedPipe(python_pipe, NULL, 0, NULL, &waiting, NULL) || waiting)
            return 1;
        Sleep(10);
    }
    return 0;
}

static DWORD one_portion_of(size_t size)
{
    return size < 65536 ? (DWORD)size : 65536;
}

static size_t send_some(const char *bytes, size_t size)
{
    DWORD sent;
    return WriteFile(python_pipe, bytes, one_portion_of(size), &sent, NULL) ? sent : 0;
}

static size_t receive_some(char *bytes, size_t size)
{
    DWORD received;
    return ReadFile(python_pipe, bytes, one_portion_of(size), &received, NULL) ? received : 0;
}

static void kill_python(void)
{
    TerminateProcess(python_process, 1);
}

static void stop_python(char *how)
{
    DWORD status = 0;
    CloseHandle(python_pipe);
    WaitForSingleObject(python_process, INFINITE);
    GetExitCodeProcess(python_process, &status);
    CloseHandle(python_process);
    explain(how, "ended with status %lu", status);
}
