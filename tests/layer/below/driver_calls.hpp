#pragma once

/// What has reached the driver since counting began.
struct DriverCalls {
  int launches = 0;
  int transfers = 0;
  int waits = 0;  ///< Markers and barriers.
  int flushes = 0;
  int failed_flushes = 0;
  int watched_flushes = 0;  ///< Of the watched queue, after its last wait and before a blocking call on it.
  int user_events = 0;
  int most_unset_user_events = 0;  ///< At any one time.
  int queues = 0;

  /// These describe the moment when the first blocking call on the watched queue entered the driver.
  int launches_before_blocking = -1;
  bool blocked_on_a_launch = false;

  const void* last_object_list = nullptr;  ///< Of a migration, or of a command that shares objects with OpenGL.
};
