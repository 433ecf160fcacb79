// One frame of the probe, which plays the part of a user interface. It does so little work that all its time is spent
// waiting for the device.
__kernel void probe(__global uint* pixels) { pixels[get_global_id(0)] += 1; }
