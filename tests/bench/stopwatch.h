/* Times a step of a window, and the longest that it keeps the main loop away from poll(). */

#pragma once

#include <glib.h>

void stopwatch_start (void);

/* Prints a row, and returns the milliseconds since the start. A stall is given by the clock and in
 * the thread's CPU time, which differ when other processes take the processor. */
double stopwatch_report (const char *work);

/* Prints a figure of the row above, beside the most that it should be. */
void stopwatch_judge (const char *what, double value, const char *unit, double target);
