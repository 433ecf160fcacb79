#pragma once

// Every symbol without this mark is hidden in libclslice.
#define CLSLICE_API __attribute__((visibility("default")))
