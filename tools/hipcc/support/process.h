// Child processes. Each ends when its parent does.
#pragma once

#include "support/basics.h"

#include <sys/types.h>

// Whether to print each command before running it.
extern bool process_verbose;

// Like fork.
pid_t process_fork(void);
// Sends this process's standard error to a new file.
void process_redirect_errors(const char *path);
// Starts a command. Its standard error goes to the file `errors`, unless that is NULL.
pid_t process_start(const list *command, const char *errors);
// True when the child succeeded. If not, the cause has been printed.
bool process_wait(pid_t child);
// Like process_wait, but it is no error if a signal ended the child.
bool process_survived(pid_t child);
// Ends this process too when the child fails.
void process_require(pid_t child);
void process_run(const list *command);
// Ends a child whose result is not needed after all.
void process_cancel(pid_t child);
