/* ---- The end of the program ----
 *
 * If the program is killed or crashes, none of this runs. Python then finds the connection closed,
 * keeps the open trials as interrupted, and ends.
 */

/* MATLAB, Octave and Java exit in good order after an error or Ctrl-C, too. So their exit status
 * says nothing about the experiment, and is not ours to change. */
#if COCO_CLUSTERING_MEX || defined(JNIEXPORT)
#define IS_HOSTED 1
#else
#define IS_HOSTED 0
#endif

/* Ends every open trial, and then Python. Returns 0 if a log could not be written. */
static int finish(int kind, const char *reason)
{
    char trouble[MESSAGE_SIZE];
    int succeeded = 1;
    /* A signal handler may exit in the middle of a request, and no other can follow that one. */
    int can_converse = !holds_the_lock && !is_ending_by_ctrl_c();
    if (can_converse) {
        take_the_lock();
        while (oldest_open) {
            if (!end_trial(oldest_open, kind, reason, trouble) && strcmp(trouble, reason) != 0) {
                show(COCO_ERROR, "COCO FATAL ERROR: ", trouble, "\n");
                succeeded = 0;
            }
        }
    }
    if (is_connected) {
        stop_python(trouble);
        end_the_era("The program is ending, and its trials are closed.");
    }
    if (can_converse)
        release_the_lock();
    return succeeded;
}

static void fail_open_trials(const char *reason)
{
    finish(KIND_FAIL, reason);
}

/* As `finish`, in an exit handler, which has no other way to change the status. */
static void finish_at_exit(int kind, const char *reason)
{
    if (!finish(kind, reason) && !IS_HOSTED) {
        fflush(NULL);
        _exit(EXIT_FAILURE);
    }
}

/* Only the GNU C library tells a handler the exit status. It keeps such a handler when a shared
 * library is unloaded, so code that may be in one (-fPIC) cannot use this. */
#if !IS_HOSTED && defined(__GLIBC__) && defined(__USE_MISC) &&                                     \
    (!defined(__PIC__) || defined(__PIE__))

static void at_exit_with(int status, void *unused)
{
    char reason[MESSAGE_SIZE];
    (void)unused;
    explain(reason, "The program exited with status %d in the middle of this trial.", status);
    if (status == 0)
        finish_at_exit(KIND_COMPLETE, "");
    else
        fail_open_trials(reason);
}

static void watch_for_exit(void)
{
    on_exit(at_exit_with, NULL);
}

#else

/* The program may be giving up, so a trial that it has not ended does not count as complete. */
static void at_exit_with_any_status(void)
{
    finish_at_exit(KIND_INTERRUPT, "The program ended without freeing this problem or its suite.");
}

static void watch_for_exit(void)
{
#if COCO_CLUSTERING_MEX
    mexLock(); /* or `clear all` would unload this code, and the open problems with it */
#endif
    atexit(at_exit_with_any_status);
}

#endif
