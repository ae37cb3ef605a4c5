/* Bad arguments and many threads. Run in an empty directory; exits 0 if every answer is right. */
#include <assert.h>
#include <pace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JSON(...) #__VA_ARGS__
#define EXPECT(status, says, call)                                     \
  do {                                                                 \
    char *json = NULL;                                                 \
    pace_status got = call;                                            \
    if (got != status || !json || !strstr(json, says)) {               \
      fprintf(stderr, "line %d: %d %s\n", __LINE__, (int)got, json ? json : "NULL"); \
      exit(1);                                                         \
    }                                                                  \
    pace_free(json);                                                   \
  } while (0)

enum { THREADS = 8, ROUNDS = 5 };
static const char STATUS[] = JSON({"command": "status"});
static pace_project *project;

static void bad_arguments(void) {
  pace_project *other = project;
  EXPECT(PACE_USAGE, "`dir` is NULL", pace_open(NULL, NULL, NULL, &other, &json));
  assert(other == NULL);
  EXPECT(PACE_USAGE, "`project` is NULL", pace_open(".", NULL, NULL, NULL, &json));
  EXPECT(PACE_USAGE, "`plan` is not UTF-8", pace_open(".", "\xff", NULL, &other, &json));
  EXPECT(PACE_NOT_FOUND, "not a directory", pace_open("absent", NULL, NULL, &other, &json));
  EXPECT(PACE_USAGE, "needs a project", pace_call(NULL, STATUS, &json));
  EXPECT(PACE_USAGE, "`request` is NULL", pace_call(project, NULL, &json));
  EXPECT(PACE_USAGE, "not UTF-8 at byte 2", pace_call(project, "{\"\xc3(", &json));
  EXPECT(PACE_USAGE, "`markdown` is NULL", pace_parse_plan(NULL, &json));
  EXPECT(PACE_USAGE, "not UTF-8", pace_check_text("# \xed\xa0\x80", &json));
  EXPECT(PACE_USAGE, "`project` is NULL", pace_hook(NULL, "{}", NULL, &json));
  EXPECT(PACE_USAGE, "`payload` is NULL", pace_hook(project, NULL, NULL, &json));
  EXPECT(PACE_OK, "could not check", pace_hook(project, "\xff", NULL, &json));
  EXPECT(PACE_OK, "no host called", pace_hook(project, "{}", "absent", &json));
  assert(pace_call(project, STATUS, NULL) == PACE_OK);
  assert(pace_call(NULL, NULL, NULL) == PACE_USAGE);
  pace_free(NULL);
  pace_close(NULL);
}

static void bad_json(void) {
  static char deep[100001];
  memset(deep, '[', sizeof deep - 1);
  memcpy(deep, "{\"x\":", 5);
  const char *requests[] = {
      "", "{", "null", "[]", "{}", deep,
      JSON({"command": "absent"}), JSON({"command": "fix"}), JSON({"command": "status", "extra": 1}),
      JSON({"command": "log", "count": -1}), JSON({"command": "handle", "event": {}}),
      JSON({"command": "status"} trailing),
  };
  for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
    EXPECT(PACE_USAGE, "cannot be read", pace_call(project, requests[i], &json));
  }
  EXPECT(PACE_INVALID, "not UTF-8", pace_call(NULL, "{\"command\": \"parse_plan\", \"text\": \"\\u0000\"}", &json));
}

static void *agent(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    EXPECT(PACE_OK, "\"tick\"",
           pace_call(project, JSON({"command": "ledger_append", "event": "note", "summary": "Hi"}), &json));
    EXPECT(PACE_OK, "no-active-work",
           pace_call(project,
                     JSON({"command": "handle", "event": {"session": "one", "event": "before_tool",
                           "tool": {"kind": "write", "files": [{"path": "app.c"}]}}}),
                     &json));
    EXPECT(PACE_OK, JSON("verdict":"complete"), pace_check_text("- [x] Build it\n", &json));
  }
  return unused;
}

static int ledger_entries(void) {
  char *json;
  int entries = -1;
  assert(pace_call(project, JSON({"command": "ledger_summary"}), &json) == PACE_OK);
  assert(sscanf(json, "{\"entries\":%d", &entries) == 1);
  pace_free(json);
  return entries;
}

static void many_threads(void) {
  pthread_t threads[THREADS];
  int before = ledger_entries();
  for (int i = 0; i < THREADS; i++) assert(pthread_create(&threads[i], NULL, agent, NULL) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert(ledger_entries() == before + THREADS * ROUNDS);
}

static bool end_on_output(void *seen, const uint8_t *output, size_t length) {
  if (length) *(char *)seen = (char)output[0];
  return length == 0;
}

int main(void) {
  assert(pace_open(".", NULL, NULL, &project, NULL) == PACE_OK);
  EXPECT(PACE_OK, "sleep", pace_call(project, JSON({"command": "init", "verify": "echo x; sleep 600"}), &json));
  bad_arguments();
  bad_json();
  EXPECT(PACE_OK, "Created", pace_call(project, JSON({"command": "new", "title": "Search"}), &json));
  EXPECT(PACE_REFUSED, "not complete", pace_call(project, JSON({"command": "close"}), &json));
  many_threads();

  char seen = 0;
  EXPECT(PACE_OK, "Opened", pace_call(project, JSON({"command": "fix", "title": "Typo"}), &json));
  EXPECT(PACE_REFUSED, "interrupted",
         pace_call_watched(project, JSON({"command": "done"}), end_on_output, &seen, &json));
  assert(seen == 'x');
  pace_close(project);
  puts(pace_version());
}
