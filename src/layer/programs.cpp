// Notes how each program is made, so that its twin can be made the same way.

#include "layer/programs.hpp"

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "layer/exit.hpp"
#include "layer/saved_binaries.hpp"
#include "layer/scope.hpp"
#include "platform/files.hpp"
#include "program/unit_text.hpp"

namespace clslice::layer {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

std::string text_of(const char* options) { return options != nullptr ? options : ""; }

/// An empty list stands for all the program's devices, as a null device does in a ProgramRecord.
std::vector<cl_device_id> listed_devices(cl_uint count, const cl_device_id* devices) {
  return count == 0 || devices == nullptr ? std::vector<cl_device_id>{nullptr} : std::vector(devices, devices + count);
}

/// A build may call back before it returns, and the callback may launch a kernel. So the build is recorded just before
/// the callback.
class NotedBuild {
 public:
  using Note = std::function<void(cl_program)>;

  NotedBuild(Note note, BuildCallback callback, void* data)
      : note_(std::move(note)), callback_(callback), data_(data) {}

  /// `build` takes a callback and its data, and returns the program if the driver accepted the request, else null.
  template <class Build>
  static void run(Note note, BuildCallback callback, void* data, const Build& build) {
    const auto noted = std::make_shared<NotedBuild>(std::move(note), callback, data);
    // Drivers differ on whether they call back after refusing a build, so in that case this reference is left to the
    // callback.
    cl_program program = callback == nullptr ? build(nullptr, nullptr) : build(call_back, new Reference(noted));
    if (program != nullptr) noted->note_once(program);
    std::call_once(noted->once_, [&] { noted->note_ = {}; });  // A refusal must not keep what the note holds.
    if (runtime() != nullptr) watch_for_exit(Moment::after_build);
  }

 private:
  using Reference = std::shared_ptr<NotedBuild>;

  static void CL_CALLBACK call_back(cl_program program, void* reference) {
    const std::unique_ptr<Reference> owned(static_cast<Reference*>(reference));
    NotedBuild& noted = **owned;
    if (program != nullptr) noted.note_once(program);
    noted.callback_(program, noted.data_);
  }

  void note_once(cl_program program) {
    std::call_once(once_, [&] { quietly([&] { note_(program); }); });
  }

  Note note_;
  BuildCallback callback_;
  void* data_;
  std::once_flag once_;
};

/// Its files are read now, before the driver reads them, so that any change is noticed.
Origin origin_of_unit(const ProgramRecord& record, Recipe::Unit unit, bool is_object) {
  unit.source = *record.source;
  Origin origin{Recipe{{std::move(unit)}, is_object ? std::optional<std::string>("") : std::nullopt}, "", ""};
  origin.build_start = std::chrono::system_clock::now();
  quietly([&] {
    origin.working_folder = working_folder();
    origin.fingerprint = FileSnapshot(*origin.recipe, platform_name_of(record.id)).fingerprint;
  });
  return origin;
}

using Builds = std::map<cl_device_id, std::shared_ptr<Program>>;

/// Starts reading the program while the driver builds it, and while its included files still exist. A build that is
/// skipped here is read at its first launch instead.
Builds read_ahead(const ProgramRecord& record, const std::vector<cl_device_id>& devices,
                  const std::optional<Origin>& origin) {
  Builds builds;
  quietly([&] {
    if (runtime() == nullptr || is_forked_child() || record.kernel_objects != 0 || may_only_be_listing()) return;
    const auto get = driver().clGetProgramInfo;
    const auto context = ContextHandle::retain(query<cl_context>(get, record.id, CL_PROGRAM_CONTEXT));
    for (cl_device_id id : query_list<cl_device_id>(get, record.id, CL_PROGRAM_DEVICES)) {
      if (devices[0] != nullptr && std::find(devices.begin(), devices.end(), id) == devices.end()) continue;
      if (is_left_alone(id)) continue;
      builds[id] =
          std::make_shared<Program>(runtime()->device(id).toolchain, context, origin ? *origin : record.origin(id));
      builds[id]->read_ahead();
    }
  });
  return builds;
}

/// The note of a build or a compile.
NotedBuild::Note note_of_unit(cl_program program, std::vector<cl_device_id> devices, Recipe::Unit unit,
                              bool is_object) {
  const std::shared_ptr<ProgramRecord> record = Programs::get().find(program);
  if (!record) return [](cl_program) {};
  const auto origin =
      record->source ? std::optional(origin_of_unit(*record, std::move(unit), is_object)) : std::nullopt;
  Builds builds = is_object ? Builds{} : read_ahead(*record, devices, origin);
  return [record, devices = std::move(devices), origin, builds = std::move(builds)](cl_program) {
    // A program with kernels cannot be built again, yet some drivers call back even then.
    if (record->kernel_objects != 0) return;
    for (cl_device_id device : devices) {
      if (origin) record->set_origin(device, *origin);
    }
    for (const auto& [device, build] : builds) record->adopt(device, build);
  };
}

cl_program create_from_source(cl_context context, cl_uint count, const char** strings, const std::size_t* lengths,
                              cl_int* status) {
  cl_program program = driver().clCreateProgramWithSource(context, count, strings, lengths, status);
  if (program == nullptr || is_left_alone(context)) return program;
  quietly([&] {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      source.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
    }
    // Many programs include the terminating null in the length, and the epilogue must not come after it.
    source.erase(source.find_last_not_of('\0') + 1);
    Programs::get().add(program, std::make_shared<ProgramRecord>(program, std::move(source)));
  });
  return program;
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* lengths, const unsigned char** binaries, cl_int* binary_status,
                              cl_int* status) {
  cl_program program =
      driver().clCreateProgramWithBinary(context, count, devices, lengths, binaries, binary_status, status);
  if (program == nullptr || is_left_alone(context) || runtime() == nullptr) return program;
  quietly([&] {
    const auto record = std::make_shared<ProgramRecord>(program);
    for (cl_uint i = 0; i < count; ++i) {
      record->set_origin(devices[i],
                         origin_of_binary(*runtime(), {reinterpret_cast<const char*>(binaries[i]), lengths[i]},
                                          platform_name_of(program)));
    }
    Programs::get().add(program, record);
  });
  return program;
}

cl_program create_from_il(cl_context context, const void* il, std::size_t bytes, cl_int* status) {
  cl_program program = driver().clCreateProgramWithIL(context, il, bytes, status);
  if (program == nullptr) return program;
  quietly([&] {
    const auto record = std::make_shared<ProgramRecord>(program);
    record->set_origin(nullptr, sourceless_origin({static_cast<const char*>(il), bytes}));
    Programs::get().add(program, record);
  });
  return program;
}

cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id* devices, const char* names,
                           cl_int* status) {
  cl_program program = driver().clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
  if (program != nullptr) quietly([&] { Programs::get().add(program, std::make_shared<ProgramRecord>(program)); });
  return program;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     BuildCallback callback, void* data) {
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  quietly([&] {
    const auto note = note_of_unit(program, listed_devices(count, devices), {"", text_of(options), {}}, false);
    NotedBuild::run(note, callback, data, [&](BuildCallback ours, void* our_data) {
      status = driver().clBuildProgram(program, count, devices, options, ours, ours != nullptr ? our_data : data);
      return status == CL_SUCCESS ? program : nullptr;
    });
  });
  return status;
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* headers, const char** names, BuildCallback callback,
                       void* data) {
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  quietly([&] {
    Recipe::Unit unit{"", text_of(options), {}};
    for (cl_uint i = 0; i < header_count && headers != nullptr && names != nullptr; ++i) {
      const std::shared_ptr<ProgramRecord> header = Programs::get().find(headers[i]);
      if (header && header->source) unit.headers.emplace_back(text_of(names[i]), *header->source);
    }
    const auto note = note_of_unit(program, listed_devices(count, devices), std::move(unit), true);
    NotedBuild::run(note, callback, data, [&](BuildCallback ours, void* our_data) {
      status = driver().clCompileProgram(program, count, devices, options, header_count, headers, names, ours,
                                         ours != nullptr ? our_data : data);
      return status == CL_SUCCESS ? program : nullptr;
    });
  });
  return status;
}

Origin linked_origin(const std::vector<std::shared_ptr<ProgramRecord>>& inputs, cl_device_id device,
                     const std::string& options) {
  Origin linked{Recipe{{}, options}, "", ""};
  for (const std::shared_ptr<ProgramRecord>& input : inputs) {
    Origin origin = input->origin(device);
    if (inputs.size() > 1) origin.il.clear();  // One module does not show what it calls in the others.
    if (!origin.recipe) return origin;
    std::vector<Recipe::Unit>& units = linked.recipe->units;
    units.insert(units.end(), origin.recipe->units.begin(), origin.recipe->units.end());
    linked.fingerprint += origin.fingerprint;
    linked.working_folder = origin.working_folder;
    linked.build_start = std::max(linked.build_start, origin.build_start);
  }
  return linked;
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, BuildCallback callback, void* data,
                        cl_int* status) {
  cl_program program = nullptr;
  if (status != nullptr) *status = CL_OUT_OF_HOST_MEMORY;
  quietly([&] {
    std::vector<std::shared_ptr<ProgramRecord>> records;
    for (cl_uint i = 0; i < input_count && inputs != nullptr; ++i) {
      const std::shared_ptr<ProgramRecord> record = Programs::get().find(inputs[i]);
      records.push_back(record ? record : std::make_shared<ProgramRecord>(inputs[i]));
    }
    const auto note = [records, text = text_of(options)](cl_program linked) {
      const auto record = std::make_shared<ProgramRecord>(linked);
      for (cl_device_id device : query_list<cl_device_id>(driver().clGetProgramInfo, linked, CL_PROGRAM_DEVICES)) {
        record->set_origin(device, linked_origin(records, device, text));
      }
      if (!contains(text, "-create-library")) {
        for (const auto& [device, build] : read_ahead(*record, {nullptr}, std::nullopt)) record->adopt(device, build);
      }
      Programs::get().add(linked, record);
    };
    NotedBuild::run(note, callback, data, [&](BuildCallback ours, void* our_data) {
      return program = driver().clLinkProgram(context, count, devices, options, input_count, inputs, ours,
                                              ours != nullptr ? our_data : data, status);
    });
  });
  return program;
}

void remember_binaries(const ProgramRecord& record, const unsigned char* const* binaries) {
  const auto devices = query_list<cl_device_id>(driver().clGetProgramInfo, record.id, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(driver().clGetProgramInfo, record.id, CL_PROGRAM_BINARY_SIZES);
  for (std::size_t i = 0; i < std::min(devices.size(), sizes.size()); ++i) {
    if (binaries[i] == nullptr || sizes[i] == 0 || is_left_alone(devices[i])) continue;
    remember_binary(*runtime(), {reinterpret_cast<const char*>(binaries[i]), sizes[i]}, record.origin(devices[i]));
  }
}

cl_int get_program_info(cl_program program, cl_program_info query, std::size_t capacity, void* value,
                        std::size_t* size) {
  const cl_int status = driver().clGetProgramInfo(program, query, capacity, value, size);
  if (status != CL_SUCCESS || query != CL_PROGRAM_BINARIES || value == nullptr || runtime() == nullptr) return status;
  quietly([&] {
    if (const auto record = Programs::get().find(program))
      remember_binaries(*record, static_cast<unsigned char**>(value));
  });
  return status;
}

}  // namespace

void hook_programs(DriverTable& table) {
  hook_counting<cl_program, ProgramRecord, &DriverTable::clRetainProgram, &DriverTable::clReleaseProgram>(table);
  hook(table.clCreateProgramWithSource, create_from_source);
  hook(table.clCreateProgramWithBinary, create_from_binary);
  hook(table.clCreateProgramWithIL, create_from_il);
  hook(table.clCreateProgramWithBuiltInKernels, create_built_in);
  hook(table.clBuildProgram, build_program);
  hook(table.clCompileProgram, compile_program);
  hook(table.clLinkProgram, link_program);
  hook(table.clGetProgramInfo, get_program_info);
}

}  // namespace clslice::layer
