/* A small agent host: it sends pace each step of a scripted agent, and does as pace says.
 *
 *   cc host.c $(pkg-config --cflags --libs pace) -o host && ./host "$(mktemp -d)"
 *
 * To need no JSON library, it looks for one field by its text and prints the rest as it comes.
 */
#include <pace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JSON(...) #__VA_ARGS__

static pace_project *project;

static bool show_output(void *stream, const uint8_t *output, size_t length) {
  fwrite(output, 1, length, stream);
  return true;
}

/* Carries out a request, and says whether its result holds `field`. */
static bool call(const char *step, const char *request, const char *field) {
  char *json;
  pace_status status = pace_call_watched(project, request, show_output, stdout, &json);
  printf("%s\n  %s\n", step, json);
  bool found = field && strstr(json, field);
  pace_free(json);
  if (status != PACE_OK) {
    pace_close(project);
    exit(2);
  }
  return found;
}

/* Tells pace of an event, and says whether the agent may go on. */
static bool passes(const char *step, const char *fields) {
  char request[512];
  snprintf(request, sizeof request, JSON({"command": "handle", "event": {"session": "example", %s}}), fields);
  return call(step, request, JSON("ruling":"pass"));
}

#define WRITE_GREETING JSON("tool": {"kind": "write", "files": [{"path": "greeting.txt"}]})

/* The host's one tool. */
static void write_greeting(const char *dir) {
  if (!passes("The agent writes greeting.txt.", JSON("event": "before_tool",) WRITE_GREETING)) return;
  char path[4096];
  snprintf(path, sizeof path, "%s/greeting.txt", dir);
  FILE *file = fopen(path, "w");
  if (!file || fputs("Hello\n", file) < 0 || fclose(file)) {
    perror(path);
    exit(2);
  }
  passes("The write ran.", JSON("event": "after_tool",) WRITE_GREETING);
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: host EMPTY-DIRECTORY\n", stderr), 2;
  if (pace_abi_version() != PACE_ABI_VERSION) return fputs("libpace does not match pace.h\n", stderr), 2;
  char *error;
  if (pace_open(argv[1], NULL, "example", &project, &error) != PACE_OK) {
    fprintf(stderr, "%s\n", error);
    pace_free(error);
    return 2;
  }
  call("The host turns pace on.", JSON({"command": "init"}), NULL);
  passes("The session starts.", JSON("event": "session_started"));
  passes("The person asks for a greeting.", JSON("event": "prompt", "text": "Add a greeting."));

  write_greeting(argv[1]);
  call("The agent plans.",
       JSON({"command": "new", "title": "Greeting",
             "phases": [{"title": "Say hello", "verify": "grep Hello greeting.txt"}]}),
       NULL);
  call("The host shows its person what waits.", JSON({"command": "pending_approval"}), NULL);
  call("The person says yes.", JSON({"command": "approve"}), NULL);
  call("The agent starts phase 1.", JSON({"command": "start", "id": "1"}), NULL);
  write_greeting(argv[1]);

  if (!passes("The agent stops.", JSON("event": "stop"))) {
    call("The agent has pace run the check.", JSON({"command": "done", "id": "1"}), NULL);
    passes("The agent stops again.", JSON("event": "stop", "repeated": true));
  }
  passes("The session ends.", JSON("event": "session_ended"));
  bool complete = call("The verdict.", JSON({"command": "check_complete"}), JSON("verdict":"complete"));
  pace_close(project);
  return complete ? 0 : 1;
}
