/* ---- Observers ---- */

struct coco_observer_s {
    Remote remote;
    char *directory; /* the working directory in which it was made */
    char *block;     /* holds the two forms of the folder's path */
    const char *folder, *absolute_folder;
};

coco_observer_t *coco_observer(const char *name, const char *options)
{
    const char *texts[2];
    coco_observer_t *observer;
    Remote remote;
    Reply reply;
    texts[0] = or_empty(name);
    texts[1] = or_empty(options);
    if (!texts[0][0])
        coco_warning("An observer without a name logs nothing. If you mean that, call it "
                     "\"no_observer\".");
    if (!texts[0][0] || strcmp(texts[0], "no_observer") == 0)
        return NULL;
    reply = create(&remote, KIND_NEW_OBSERVER, texts, 2);
    remote.handle = *(const uint64_t *)next_field(&reply);
    observer = (coco_observer_t *)coco_allocate_memory(sizeof *observer);
    observer->remote = remote;
    observer->directory = working_directory();
    observer->block = reply.block;
    observer->folder = (const char *)next_field(&reply);
    observer->absolute_folder = (const char *)next_field(&reply);
    coco_info("The results go to %s", observer->folder);
    return observer;
}

void coco_observer_free(coco_observer_t *observer)
{
    if (observer) {
        forget(&observer->remote);
        free(observer->directory);
        free(observer->block);
        free(observer);
    }
}

/* As it was given, or absolute once the working directory has changed. */
const char *coco_observer_get_result_folder(const coco_observer_t *observer)
{
    char *directory;
    int has_moved;
    if (!observer)
        return "";
    directory = working_directory();
    has_moved = strcmp(directory, observer->directory) != 0;
    free(directory);
    return has_moved ? observer->absolute_folder : observer->folder;
}
