#pragma once

#include "intake/queue_record.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {

/// Made now, if the queue was created through an extension. Throws Error.
std::shared_ptr<QueueRecord> queue_record(cl_command_queue queue);

/// What the program gets in place of the platform's clCreateCommandQueueWithPropertiesKHR.
void* queue_creator_by_extension();

/// The program has been given an entry point with which it can enqueue commands that we do not see.
void expect_unseen_commands();

}  // namespace clslice::layer
