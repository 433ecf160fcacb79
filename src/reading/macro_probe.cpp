#include "reading/macro_probe.hpp"

#include <algorithm>
#include <bitset>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "program/twin_source.hpp"

namespace clslice {
namespace {

constexpr std::size_t probe_word_bits = 64;

// Every driver that defines one of these gives it a whole number. Any other value would fail the probe's build.
constexpr std::string_view well_known_numbers =
    "__OPENCL_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 "
    "CL_VERSION_3_0 __ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __EMBEDDED_PROFILE__ __FAST_RELAXED_MATH__ __NV_CL_C_VERSION "
    "__CUDA_ARCH__ __clang_major__ __GNUC__ __cplusplus __OPENCL_CPP_VERSION__ __STDC_VERSION__ _MSC_VER";

constexpr std::string_view well_known_flags =
    "cl_khr_fp64 cl_khr_fp16 cl_amd_fp64 cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_depth_images "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups "
    "cl_khr_subgroup_shuffle cl_khr_subgroup_ballot cl_khr_gl_sharing cl_khr_gl_msaa_sharing cl_khr_mipmap_image "
    "cl_intel_subgroups cl_intel_printf cl_amd_printf cl_amd_media_ops cl_amd_media_ops2 cl_arm_printf "
    "cl_nv_pragma_unroll cl_nv_compiler_options cl_clang_storage_class_specifiers cles_khr_int64 __opencl_c_fp64 "
    "__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes __opencl_c_read_write_images __opencl_c_subgroups "
    "__opencl_c_generic_address_space __opencl_c_program_scope_global_variables __opencl_c_device_enqueue "
    "__opencl_c_pipes __opencl_c_work_group_collective_functions __opencl_c_atomic_order_acq_rel "
    "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices FP_FAST_FMA "
    "FP_FAST_FMAF FP_FAST_FMA_HALF __clang__ __APPLE__ _WIN32 __linux__ __CUDACC__ __HIPCC__ __METAL_VERSION__ __AMD__ "
    "__AMDGCN__ __NVPTX__ __SPIR__ __SPIRV__ __GPU__ __CPU__ __x86_64__ __i386__ __arm__ __aarch64__ NDEBUG DEBUG NULL "
    "M_PI M_PI_F M_E M_SQRT2 M_SQRT1_2 M_LN2 M_LN10 M_PI_2 M_PI_4 NAN INFINITY FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX "
    "DBL_EPSILON INT_MAX UINT_MAX MIN MAX min max";

bool is_macro_name(std::string_view name) {
  constexpr std::string_view allowed = "0123456789_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos && allowed.find(name[0]) > 9;
}

/// A quoted part stays in its word, quotes and all.
std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool is_escaped = false;
  for (const char letter : options) {
    if (quote == 0 && !is_escaped && contains(" \t\r\n", {&letter, 1})) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    words.back() += letter;
    if (!is_escaped && letter == quote) {
      quote = 0;
    } else if (!is_escaped && quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    }
    is_escaped = !is_escaped && letter == '\\';
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

/// Defines CLSLICE_WORD(NAME), which is an empty kernel called NAME followed by the digits CLSLICE_0 to CLSLICE_63.
std::string word_macros() {
  std::string parameters = "name";
  std::string pasted = "name";
  std::string digits;
  for (std::size_t bit = probe_word_bits; bit-- > 0;) {
    parameters += fmt::format(",d{}", bit);
    pasted += fmt::format("##d{}", bit);
    digits += fmt::format(",CLSLICE_{}", bit);
  }
  return fmt::format(
      "#define CLSLICE_PASTE({0}) {1}\n#define CLSLICE_EXPAND({0}) CLSLICE_PASTE({0})\n"
      "#define CLSLICE_WORD(name) __kernel void CLSLICE_EXPAND(name{2})(__global int* clslice_unused) {{}}\n",
      parameters, pasted, digits);
}

/// `condition(bit)` is what an #if tests for that bit.
template <class Condition>
std::string word_source(const std::string& label, const Condition& condition) {
  std::string source;
  for (std::size_t bit = 0; bit < probe_word_bits; ++bit) {
    source += fmt::format("#undef CLSLICE_{0}\n#if {1}\n#define CLSLICE_{0} 1\n#else\n#define CLSLICE_{0} 0\n#endif\n",
                          bit, condition(bit));
  }
  return source + fmt::format("CLSLICE_WORD({})\n", label);
}

std::string defined_label(std::size_t index) { return fmt::format("clslice_defined{}_", index / probe_word_bits); }
std::string value_label(std::size_t index) { return fmt::format("clslice_value{}_", index); }

std::string probe_source(const MacroNames& names) {
  const std::vector<std::pair<std::string, bool>> list(names.begin(), names.end());
  std::string source = word_macros();
  for (std::size_t index = 0; index < list.size(); ++index) {
    const std::string& name = list[index].first;
    if (!is_macro_name(name)) throw failure(0, "the driver cannot be asked about the name '{}'", name.substr(0, 80));
    if (index % probe_word_bits == 0) {
      source += word_source(defined_label(index), [&](std::size_t bit) {
        return index + bit < list.size() ? "defined " + list[index + bit].first : "0";
      });
    }
    if (!list[index].second) continue;
    // Adding 0 lets a macro be empty. A word for each name would make too many kernels, so only defined ones get one.
    const auto value_bit = [&](std::size_t bit) { return fmt::format("(({} + 0) >> {}) & 1", name, bit); };
    source += fmt::format("#ifdef {}\n{}#endif\n", name, word_source(value_label(index), value_bit));
  }
  return source;
}

std::bitset<probe_word_bits> word_called(const std::string& label, const std::set<std::string>& kernel_names) {
  const auto found = kernel_names.lower_bound(label);
  if (found == kernel_names.end() || !starts_with(*found, label) || found->size() != label.size() + probe_word_bits ||
      found->find_first_not_of("01", label.size()) != std::string::npos) {
    throw failure(0, "the driver's answer about its macros is incomplete");
  }
  return std::bitset<probe_word_bits>(*found, label.size());
}

}  // namespace

MacroNames well_known_macros() {
  MacroNames names;
  for (const std::string& name : split(well_known_numbers, " ")) names[name] = true;
  for (const std::string& name : split(well_known_flags, " ")) names[name] = false;
  return names;
}

bool may_be_whole_number(std::string_view name) {
  const auto is_in = [](std::string_view word, std::string_view list) {
    return contains(list, fmt::format(" {} ", word));
  };
  if (is_in(name, " NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF __VERSION__ __clang_version__ ")) return false;
  const std::vector<std::string> parts = split(name, "_");
  if (parts.size() < 2) return true;
  if (parts[0] == "M") return !is_in(parts[1], " E LOG2E LOG10E LN2 LN10 PI 1 2 SQRT2 SQRT1 ");
  return !is_in(parts[0], " HALF FLT16 FLT DBL LDBL ") || !is_in(parts.back(), " MAX MIN EPSILON ");
}

Recipe probe_recipe(const Recipe& program, const Recipe::Unit& unit) {
  // Some drivers count warnings on the host's stderr.
  std::string options = "-w";
  const std::vector<std::string> words = option_words(unit.options);
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto flags = {"-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-s"};
    const auto* flag = std::find_if(flags.begin(), flags.end(), [&](std::string_view each) {
      return each == "-s" ? *word == each : starts_with(*word, each);
    });
    if (flag == flags.end()) {
      if (*word != "-w" && !starts_with(*word, "-W")) options += ' ' + *word;
      continue;
    }
    const std::string_view name = *flag;
    const std::string value = *word == name && word + 1 != words.end() ? *++word : word->substr(name.size());
    // The driver's own headers test reserved names, and define others by them.
    if ((name == "-D" || name == "-U") && (starts_with(value, "cl_") || starts_with(value, "__"))) {
      options += fmt::format(" {}{}", name, value);
    }
  }
  return {{{"", options, {}}}, program.link_options ? std::optional<std::string>("") : std::nullopt};
}

DriverMacros probe_macros(cl_context context, cl_device_id device, Recipe probe, const MacroNames& names) {
  probe.units.at(0).source = probe_source(names);
  std::set<std::string> kernel_names;
  try {
    kernel_names = kernel_names_of(build_recipe(context, device, probe).get());
  } catch (const Error& error) {
    throw failure(error.code(), "the driver could not be asked about its macros ({})", status_name(error.code()));
  }

  DriverMacros macros;
  for (const auto& [name, needs_value] : names) {
    const std::size_t index = macros.size();
    DriverMacro& macro = macros[name];
    macro.is_defined = word_called(defined_label(index), kernel_names)[index % probe_word_bits];
    if (macro.is_defined && needs_value) {
      macro.value = static_cast<std::int64_t>(word_called(value_label(index), kernel_names).to_ullong());
    }
  }
  return macros;
}

}  // namespace clslice
