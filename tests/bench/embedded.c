/* Prints the median microseconds of a before-tool event through the C ABI: embedded DIR SESSION FILE
 * Each event is a new edit of FILE, or a read if that is empty, which pace must let pass. */
#include <pace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 2001 };

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  pace_project *project;
  if (argc != 4 || pace_open(argv[1], NULL, NULL, &project, NULL) != PACE_OK) return 2;
  static double times[ROUNDS];
  char edit[512];
  snprintf(edit, sizeof edit, "{\"kind\": \"write\", \"files\": [{\"path\": \"%s\"}]}", argv[3]);
  for (int round = 0; round < ROUNDS; round++) {
    char request[1024], *json;
    snprintf(request, sizeof request,
             "{\"command\": \"handle\", \"event\": {\"session\": \"%s\", \"event\": \"before_tool\", \"call\": \"%d\","
             " \"tool\": %s}}",
             argv[2], round, *argv[3] ? edit : "{\"kind\": \"read\"}");
    double start = microseconds();
    pace_call(project, request, &json);
    times[round] = microseconds() - start;
    if (!strstr(json, "\"ruling\":\"pass\"")) return fprintf(stderr, "%s\n", json), 1;
    pace_free(json);
  }
  pace_close(project);
  qsort(times, ROUNDS, sizeof *times, ascending);
  printf("%.1f\n", times[ROUNDS / 2]);
}
