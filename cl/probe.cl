// One frame of the stand-in for a user interface: so little work that all its time is waiting for the device.
__kernel void probe(__global uint* pixels) { pixels[get_global_id(0)] += 1; }
