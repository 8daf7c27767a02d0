#include "stopwatch.h"

#include <time.h>

#define STALL_TARGET_MS 50

static gint64 started_at, left_at, cpu_left_at, longest, longest_cpu;

static gint64
thread_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static void
end_stall (void)
{
  longest = MAX (longest, g_get_monotonic_time () - left_at);
  longest_cpu = MAX (longest_cpu, thread_time () - cpu_left_at);
}

static int
watching_poll (GPollFD *fds, guint n_fds, int timeout)
{
  int result;

  end_stall ();
  result = g_poll (fds, n_fds, timeout);
  left_at = g_get_monotonic_time ();
  cpu_left_at = thread_time ();
  return result;
}

void
stopwatch_start (void)
{
  g_main_context_set_poll_func (NULL, watching_poll);
  longest = longest_cpu = 0;
  cpu_left_at = thread_time ();
  started_at = left_at = g_get_monotonic_time ();
}

static const char *
verdict (double value, double target)
{
  return value <= target ? "met" : "MISSED";
}

double
stopwatch_report (const char *work)
{
  double elapsed = (double) (g_get_monotonic_time () - started_at) / 1000;

  end_stall ();
  g_print ("%-34s %8.0f ms   longest stall %3.0f ms (%2.0f of CPU), target %d: %s\n", work, elapsed,
           (double) longest / 1000, (double) longest_cpu / 1000, STALL_TARGET_MS,
           verdict ((double) longest / 1000, STALL_TARGET_MS));
  return elapsed;
}

void
stopwatch_judge (const char *what, double value, const char *unit, double target)
{
  g_print ("  %-32s %8.*f %-4s target %g: %s\n", what, value < 10 && value != (int) value ? 2 : 0,
           value, unit, target, verdict (value, target));
}
