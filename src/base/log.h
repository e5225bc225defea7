// The log, which goes to standard error, and only as far as ROSEHIP_LOG asks.
#pragma once

#include <stdbool.h>

typedef enum { RH_LOG_OFF, RH_LOG_ERROR, RH_LOG_INFO, RH_LOG_DEBUG } rh_log_level;

bool rh_log_enabled(rh_log_level level);
void rh_log(rh_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
