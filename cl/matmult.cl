// C = A x B, one tile of C per work-group. OpenCL C 1.1.
//
// A is stored by columns, B and C by rows, so that a step along the shared dimension reads whole vectors of both.
// All three have `stride` elements to a line, and are padded with zeros to whole tiles.
//
// Defined by the host:
//   REAL, WIDTH              float or double, and how many of them make a vector
//   TILE_ROWS, TILE_COLUMNS  a work-group's part of C
//   TILE_DEPTH               how much of the shared dimension is in local memory at once
//   ITEM_ROWS, ITEM_COLUMNS  a work-item's part of the tile
//   TEAMS                    how many sets of work-items share a tile, each summing a part of its depth
//   RESUMABLE                1 to mark the loop along the shared dimension, with resumable.h in front
//
// No slice is shorter than the time to finish all the outputs that are resident at once. Teams fill a large GPU with
// work-items without adding outputs.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(a, b) a##b
#define VECTOR_OF(type, width) PASTE(type, width)
typedef VECTOR_OF(REAL, WIDTH) Vector;

#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define TEAM_ITEMS (ITEMS_ACROSS * ITEMS_DOWN)
#define ITEMS (TEAM_ITEMS * TEAMS)
#define TEAM_DEPTH (TILE_DEPTH / TEAMS)

// These count vectors.
#define ITEM_LINE (ITEM_COLUMNS / WIDTH)
#define A_LINE (TILE_ROWS / WIDTH)
#define B_LINE (TILE_COLUMNS / WIDTH)
#define A_LOADS (TILE_DEPTH * A_LINE / ITEMS)
#define B_LOADS (TILE_DEPTH * B_LINE / ITEMS)

#if A_LOADS * ITEMS != TILE_DEPTH * A_LINE || B_LOADS * ITEMS != TILE_DEPTH * B_LINE
#error "the work-items must share the loading of a tile equally"
#endif
#if TEAMS > 1 && ITEMS * ITEM_LINE > TILE_DEPTH * B_LINE
#error "the tile of B must have room for one row of sums from every work-item"
#endif

// Private arrays stay in registers only while every index is a constant.
#define UNROLLED _Pragma("unroll")

// Reads this work-item's part of a tile, and advances `matrix` to the next tile.
#define FETCH(next, matrix, LOADS, LINE)                  \
  UNROLLED for (uint i = 0; i < LOADS; ++i) {             \
    const uint place = item + i * ITEMS;                  \
    next[i] = matrix[place / LINE * line + place % LINE]; \
  }                                                       \
  matrix += TILE_DEPTH * line

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void matmult(uint depth, uint stride, __global const Vector* restrict a, __global const Vector* restrict b,
             __global Vector* restrict c
#if RESUMABLE
             CLSLICE_RESUMABLE
#endif
) {
  __local Vector a_tile[TILE_DEPTH * A_LINE];
  __local Vector b_tile[TILE_DEPTH * B_LINE];

  const uint item = get_local_id(0);
  const uint across = item % ITEMS_ACROSS;
  const uint down = item / ITEMS_ACROSS % ITEMS_DOWN;
  const uint team = item / TEAM_ITEMS;
  const size_t line = stride / WIDTH;

  a += get_group_id(1) * A_LINE;
  b += get_group_id(0) * B_LINE;
  c += (get_group_id(1) * TILE_ROWS + down * ITEM_ROWS) * line + get_group_id(0) * B_LINE + across;

  Vector sums[ITEM_ROWS][ITEM_LINE];
  UNROLLED for (uint row = 0; row < ITEM_ROWS; ++row) {
    UNROLLED for (uint v = 0; v < ITEM_LINE; ++v) sums[row][v] = (Vector)(0);
  }

  const uint steps = (depth + TILE_DEPTH - 1) / TILE_DEPTH;
  uint step = 0;
#if RESUMABLE
  // The tiles in local memory are no longer needed at the end of a step, and the next ones are fetched again, so they
  // are not kept.
#define STATE CLSLICE_KEEP(Vector, sums) CLSLICE_KEEP(uint, step)
  CLSLICE_RESUME(STATE);
  a += step * TILE_DEPTH * line;
  b += step * TILE_DEPTH * line;
#endif

  // The next tiles are fetched into registers while the present ones are multiplied, which hides the memory's latency.
  Vector a_next[A_LOADS];
  Vector b_next[B_LOADS];
  FETCH(a_next, a, A_LOADS, A_LINE);
  FETCH(b_next, b, B_LOADS, B_LINE);

#if RESUMABLE
  CLSLICE_FOR(step, steps) {
#else
  for (; step < steps; ++step) {
#endif
    UNROLLED for (uint i = 0; i < A_LOADS; ++i) a_tile[item + i * ITEMS] = a_next[i];
    UNROLLED for (uint i = 0; i < B_LOADS; ++i) b_tile[item + i * ITEMS] = b_next[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (step + 1 < steps) {
      FETCH(a_next, a, A_LOADS, A_LINE);
      FETCH(b_next, b, B_LOADS, B_LINE);
    }

    __local const REAL* a_part = (__local const REAL*)(a_tile + team * TEAM_DEPTH * A_LINE) + down * ITEM_ROWS;
    __local const Vector* b_part = b_tile + team * TEAM_DEPTH * B_LINE + across;
    UNROLLED for (uint k = 0; k < TEAM_DEPTH; ++k) {
      UNROLLED for (uint row = 0; row < ITEM_ROWS; ++row) {
        UNROLLED for (uint v = 0; v < ITEM_LINE; ++v) {
          sums[row][v] += a_part[k * TILE_ROWS + row] * b_part[k * B_LINE + v * ITEMS_ACROSS];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#if RESUMABLE
  CLSLICE_SUSPEND(STATE);
#endif

  UNROLLED for (uint row = 0; row < ITEM_ROWS; ++row) {
#if TEAMS > 1
    UNROLLED for (uint v = 0; v < ITEM_LINE; ++v) b_tile[v * ITEMS + item] = sums[row][v];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (team == 0) {
      UNROLLED for (uint v = 0; v < ITEM_LINE; ++v) {
        for (uint other = 1; other < TEAMS; ++other) sums[row][v] += b_tile[v * ITEMS + other * TEAM_ITEMS + item];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (team == 0) {
      UNROLLED for (uint v = 0; v < ITEM_LINE; ++v) c[row * line + v * ITEMS_ACROSS] = sums[row][v];
    }
  }
}
