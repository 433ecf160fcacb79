#pragma once

// Every symbol without this mark is hidden in libclslice.
#define CLSLICE_API __attribute__((visibility("default")))

// Marks a struct that has grown since release 0.1.0. The functions that take or return it then have different symbols,
// and the library keeps the old symbols for binaries that were built with the old struct.
#define CLSLICE_SECOND_LAYOUT __attribute__((abi_tag("v2")))
