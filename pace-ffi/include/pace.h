/* pace's C ABI. Generated from pace-ffi/src by `tests/run regenerate`.
 *
 * Strings    are NUL-terminated UTF-8. pace keeps no pointer that it is given.
 * Answers    go to the last argument: on PACE_OK the result, on any other status
 *            {"error": {"kind", "message", "hint"}}. Release both with pace_free.
 *            Pass NULL there if you want only the status.
 * Threads    may share a project. Only pace_close must not overlap other calls on it.
 *            Calls read the environment, so do not run setenv beside them.
 */

#ifndef PACE_H
#define PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * Rises when a function, or a JSON field, is removed or changes its meaning. Additions leave it as it is.
 */
#define PACE_ABI_VERSION 1

/**
 * How a call ended.
 */
typedef enum pace_status {
  /**
   * It has a result.
   */
  PACE_OK = 0,
  /**
   * The request made sense and the answer is no: an open task, a missing approval.
   */
  PACE_REFUSED = 1,
  /**
   * The request is wrong: a NULL argument, invalid UTF-8, bad JSON, an unknown command.
   */
  PACE_USAGE = 2,
  /**
   * A directory, plan or id names nothing.
   */
  PACE_NOT_FOUND = 3,
  /**
   * A file cannot be understood, or something is past a limit.
   */
  PACE_INVALID = 4,
  /**
   * The operating system said no.
   */
  PACE_IO = 5,
  /**
   * A bug in pace. The project can still be used.
   */
  PACE_PANIC = 6,
} pace_status;

/**
 * A directory, and who acts in it. It caches nothing, so keep it for as long as you like.
 */
typedef struct pace_project pace_project;

/**
 * Follows a check, on the thread that made the call: with each piece of its output, and about every 50 ms
 * with a `length` of 0. The output may be cut inside a character. Return false to end the check.
 */
typedef bool (*pace_progress)(void *user, const uint8_t *output, size_t length);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The `PACE_ABI_VERSION` that the library was built with.
 */
uint32_t pace_abi_version(void);

/**
 * The release, such as "0.2.0". Do not free it.
 */
const char *pace_version(void);

/**
 * Opens the project at or above `dir`, which need not be set up yet. `plan` binds it to one plan, and
 * `session` makes its commands those of that agent's session; either may be NULL.
 *
 * On success `*error` is NULL, and on failure `*project` is.
 */
enum pace_status pace_open(const char *dir,
                           const char *plan,
                           const char *session,
                           struct pace_project **project,
                           char **error);

/**
 * Releases a project. NULL is ignored.
 */
void pace_close(struct pace_project *project);

/**
 * Carries out one request, such as `{"command": "status"}`; request.schema.json lists them all.
 * `project` may be NULL for a command that needs none.
 *
 * A denied event, a failed check and an incomplete plan are results, so they come with `PACE_OK`.
 */
enum pace_status pace_call(const struct pace_project *project, const char *request, char **json);

/**
 * As `pace_call`, and tells `progress`, which may be NULL, of any check that runs.
 */
enum pace_status pace_call_watched(const struct pace_project *project,
                                   const char *request,
                                   pace_progress progress,
                                   void *user,
                                   char **json);

/**
 * Answers a host's raw hook payload, as `pace hook` does. `host` may be NULL to tell it from the payload.
 *
 * The reply is in the host's own format, and empty when pace has nothing to say. A payload that cannot be
 * read also gets a reply, which lets the agent go on and tells the person.
 */
enum pace_status pace_hook(const struct pace_project *project,
                           const char *payload,
                           const char *host,
                           char **reply);

/**
 * Reads a plan from Markdown, with no file system: the command `parse_plan`.
 */
enum pace_status pace_parse_plan(const char *markdown, char **json);

/**
 * Judges a plan by its Markdown alone, with no file system: the command `check_text`.
 */
enum pace_status pace_check_text(const char *markdown, char **json);

/**
 * Releases a string that pace gave, which must be unchanged. NULL is ignored.
 */
void pace_free(char *string);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PACE_H */
