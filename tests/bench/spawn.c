/* Runs processes one after another, and times each from vfork to wait. Everything else is done outside
 * that span, because a cost shared with /bin/true would bring every ratio nearer to 1.
 *
 * In:  per job, fields that end in NUL: directory, input ("tty" for a terminal), the number of arguments,
 *      the arguments, the number of variables, the variables.
 * Out: per job, "nanoseconds peak-KiB exit-code length\n", then that many bytes of its output. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static FILE *jobs, *results;

static char *field(void) {
    char *text = NULL;
    size_t room = 0;
    if (getdelim(&text, &room, '\0', jobs) < 0) exit(0);
    return text;
}

static char **list(void) {
    char *count = field();
    int length = atoi(count);
    char **items = calloc(length + 1, sizeof *items);
    for (int i = 0; i < length; i++) items[i] = field();
    free(count);
    return items;
}

static void free_list(char **items) {
    for (char **item = items; *item; item++) free(*item);
    free(items);
}

static void redirect(int from, int to) {
    if (from < 0 || dup2(from, to) < 0) err(1, "cannot redirect");
    close(from);
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void run(char **arguments, char **variables) {
    int status;
    struct rusage usage;
    long long start = now();
    pid_t child = vfork();
    if (child == 0) {
        execve(arguments[0], arguments, variables);
        _exit(127);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) err(1, "cannot run %s", arguments[0]);
    long long elapsed = now() - start;

    off_t length = lseek(STDOUT_FILENO, 0, SEEK_END);
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    fprintf(results, "%lld %ld %d %lld\n", elapsed, usage.ru_maxrss, code, (long long)length);
    char chunk[4096];
    for (ssize_t at = 0, size; (size = pread(STDOUT_FILENO, chunk, sizeof chunk, at)) > 0; at += size)
        fwrite(chunk, 1, size, results);
}

int main(void) {
    jobs = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "r");
    results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    for (;;) {
        char *directory = field(), *input = field(), **arguments = list(), **variables = list();
        int terminal = strcmp(input, "tty") == 0;
        redirect(terminal ? open("/dev/ptmx", O_RDWR | O_NOCTTY) : memfd_create("in", 0), STDIN_FILENO);
        redirect(memfd_create("out", 0), STDOUT_FILENO);
        redirect(dup(STDOUT_FILENO), STDERR_FILENO);
        if (chdir(directory) < 0 || (!terminal && pwrite(STDIN_FILENO, input, strlen(input), 0) < 0))
            err(1, "cannot prepare %s", arguments[0]);
        run(arguments, variables);
        free(directory);
        free(input);
        free_list(arguments);
        free_list(variables);
    }
}
