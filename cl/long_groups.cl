// Kernels whose work-groups are long, with no marks. Each does nothing if `count` is zero, which is its warm-up.

uint stir(uint x, uint value) { return (x ^ x >> 13) * 1664525u + value; }

float unit_from(uint bits) { return (float)(bits >> 8) * 0x1p-24f; }

kernel void hash_chain(global uint* out, uint count, global const uint* data, uint steps) {
  if (count == 0) return;
  uint x = (uint)get_global_id(0);
  for (uint i = 0; i < steps; ++i) x = stir(x, i);
  out[get_global_id(0)] = x;
}

float4 body_at(uint index) {
  const uint bits = stir(stir(index, 1), 2);
  return (float4)(unit_from(bits), unit_from(stir(bits, 3)), unit_from(stir(bits, 4)), 1.0f);
}

kernel void n_body(global uint* out, uint count, global const uint* data, uint tiles) {
  local float4 tile[256];
  if (count == 0) return;
  const uint item = (uint)get_local_id(0), items = (uint)get_local_size(0);
  const float4 own = body_at((uint)get_global_id(0));
  float4 pull = 0.0f;
  for (uint t = 0; t < tiles; ++t) {
    tile[item] = body_at(t * items + item);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < items; ++j) {
      const float4 apart = tile[j] - own;
      const float inverse = rsqrt(fma(apart.x, apart.x, fma(apart.y, apart.y, fma(apart.z, apart.z, 0.01f))));
      pull = fma(apart, (float4)(inverse * inverse * inverse), pull);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = as_uint(pull.x) ^ as_uint(pull.y) ^ as_uint(pull.z);
}

kernel void grid_stride(global uint* out, uint count, global const uint* data, uint rounds) {
  if (count == 0) return;
  const ulong end = (ulong)rounds * count;
  uint sum = 0;
  for (ulong i = get_global_id(0); i < end; i += get_global_size(0)) sum = stir(sum, data[i & 0xffff]);
  out[get_global_id(0)] = sum;
}

float next_unit(uint* seed) { return unit_from(*seed = stir(*seed, 1013904223u)); }

float3 random_direction(uint* seed) {
  for (;;) {
    float3 point;
    point.x = next_unit(seed);
    point.y = next_unit(seed);
    point.z = next_unit(seed);
    point = fma(point, (float3)2.0f, (float3)-1.0f);
    if (dot(point, point) <= 1.0f) return normalize(point);
  }
}

// The light that one path finds among a few spheres. Paths end at random.
float trace(float3 origin, float3 direction, uint* seed) {
  float weight = 1.0f;
  while (next_unit(seed) < 0.85f) {
    float nearest = INFINITY;
    float3 centre = 0.0f;
    for (uint sphere = 0; sphere < 8; ++sphere) {
      const float3 to_centre = body_at(sphere).xyz - origin;
      const float along = dot(to_centre, direction);
      const float depth = fma(along, along, 0.09f) - dot(to_centre, to_centre);
      if (depth <= 0.0f) continue;
      const float distance = along - sqrt(depth);
      if (distance > 1e-3f && distance < nearest) {
        nearest = distance;
        centre = body_at(sphere).xyz;
      }
    }
    if (isinf(nearest)) return weight * fabs(direction.y);
    origin = fma(direction, (float3)nearest, origin);
    direction = normalize(normalize(origin - centre) + random_direction(seed));
    weight *= 0.75f;
  }
  return 0.0f;
}

kernel void path_tracer(global uint* out, uint count, global const uint* data, uint samples) {
  if (count == 0) return;
  uint seed = stir((uint)get_global_id(0), 7);
  const float3 target = body_at((uint)get_global_id(0)).xyz, eye = (float3)(0.5f, 0.5f, -2.0f);
  uint light = 0;
  for (uint sample = 0; sample < samples; ++sample) light += (uint)(256.0f * trace(eye, normalize(target - eye), &seed));
  out[get_global_id(0)] = light;
}

// `data` holds where each row starts. The matrix's values and columns are made up from their indexes.
kernel void sparse_product(global uint* out, uint count, global const uint* data, uint unused) {
  const uint row = (uint)get_global_id(0);
  if (row >= count) return;
  uint sum = 0;
  for (uint i = data[row]; i < data[row + 1]; ++i) sum += stir(i, 0) * data[stir(i, row) & 0xffff];
  out[row] = sum;
}

kernel void chain_from_memory(global uint* out, uint count, global const uint* data, uint unused) {
  uint x = (uint)get_global_id(0);
  for (uint i = data[0]; i != 0; --i) x = stir(x, i);
  out[get_global_id(0)] = x;
}
