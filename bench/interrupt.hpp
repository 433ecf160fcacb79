// Ctrl-C. A thread of its own takes the signal, so that it works while the main thread is deep in a driver's compiler.
#pragma once

#include "clslice/job.hpp"

namespace clslice::bench {

/// From now on, SIGINT cancels the registered jobs and exits with status 130. Call it before any thread starts.
void exit_on_interrupt();

void cancel_on_interrupt(const Job& job);

/// Never returns once SIGINT has come, so that cancelled work is not reported as a result or a failure.
void halt_if_interrupted();

}  // namespace clslice::bench
