// Each pixel leaves the loop at its own time. resumable.h goes in front of it.
//
// Numbers are fixed-point with 60 bits of fraction, which zooms deeper than a double and needs no extension.
// mul_hi of two has 56.
kernel void mandelbrot(global uint* out, long centre_x, long centre_y, long pixel, uint limit CLSLICE_RESUMABLE) {
  const long cx = centre_x + pixel * ((long)get_global_id(0) - (long)get_global_size(0) / 2);
  const long cy = centre_y + pixel * ((long)get_global_id(1) - (long)get_global_size(1) / 2);
  long x = 0, y = 0;
  uint i = 0;
#define PIXEL_STATE CLSLICE_KEEP(long, x) CLSLICE_KEEP(long, y) CLSLICE_KEEP(uint, i)
  CLSLICE_RESUME(PIXEL_STATE);
  CLSLICE_FOR(i, limit) {
    const long xx = mul_hi(x, x), yy = mul_hi(y, y);
    if (xx + yy > 4L << 56) break;
    y = mul_hi(x, y) * 32 + cy;
    x = (xx - yy) * 16 + cx;
  }
  CLSLICE_SUSPEND(PIXEL_STATE);
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = i;
}
