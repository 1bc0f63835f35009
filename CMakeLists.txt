cmake_minimum_required(VERSION 3.18)
project(dimsolve LANGUAGES NONE)

# Only a compiler that is missing or too old leaves the C++ out; any other failure fails the install. So look for one
# without the user's flags, since a wrong flag would hide it.
include(CheckLanguage)
set(flags "$ENV{CXXFLAGS}")
set(link_flags "$ENV{LDFLAGS}")
unset(ENV{CXXFLAGS})
unset(ENV{LDFLAGS})
check_language(CXX)
set(ENV{CXXFLAGS} "${flags}")
set(ENV{LDFLAGS} "${link_flags}")
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()
include(CheckCXXSourceCompiles)
if("cxx_std_20" IN_LIST CMAKE_CXX_COMPILE_FEATURES AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_STANDARD_REQUIRED ON)
  # A compiler may take the flag for C++20 and lack parts of it. These are the latest that the sources use.
  check_cxx_source_compiles([[
    #include <algorithm>
    #include <atomic>
    #include <bit>
    #include <compare>
    #include <span>
    #include <vector>
    int main() {
      std::atomic<int> signal{1};
      signal.wait(0);
      std::vector<int> numbers{2, 1};
      std::ranges::sort(std::span(numbers));
      return std::bit_cast<int>(0.0f) + (numbers <=> numbers < 0);
    }]] DIMSOLVE_CXX20)
endif()
if(NOT DIMSOLVE_CXX20)
  message(WARNING "No GCC or Clang with C++20: dimsolve is installed without its search engine and its fast checker")
  return()
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Python 3.11 COMPONENTS Interpreter Development.Module REQUIRED)
find_package(Threads REQUIRED)
find_package(nanobind CONFIG REQUIRED)

# ClangCL leaves out the library behind __builtin_cpu_supports, and without that there would be no vector loops.
if(MSVC)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} /clang:--rtlib=compiler-rt /clang:-print-libgcc-file-name
                  OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(TO_CMAKE_PATH "${builtins}" builtins)
  if(EXISTS "${builtins}")
    link_libraries("${builtins}")
    list(APPEND CMAKE_REQUIRED_LIBRARIES "${builtins}")
  endif()
endif()
check_cxx_source_compiles("int main() { return __builtin_cpu_supports(\"avx512vpopcntdq\"); }" DIMSOLVE_X86)

# A module from the .cpp files of a folder.
function(add_module name folder)
  file(GLOB units CONFIGURE_DEPENDS ${folder}/*.cpp)
  nanobind_add_module(${name} NOMINSIZE ${units})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  install(TARGETS ${name} LIBRARY DESTINATION dimsolve)

  # The tests compare this with the checkout, so that they never run on a stale build. It changes with every
  # edit, so it has a unit of its own.
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*pp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  foreach(source ${sources})
    file(SHA256 ${source} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(SHA256 digest ${digests})
  file(CONFIGURE OUTPUT ${name}_digest.cpp @ONLY
       CONTENT "namespace dimsolve { extern const char kSourceDigest[] = \"@digest@\"; }\n")
  target_sources(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_digest.cpp)

  # Only on request, since a newer compiler's new warning must not break a user's install.
  if("$ENV{DIMSOLVE_STRICT}")
    set_source_files_properties(${units} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Werror")
  endif()
  if(DIMSOLVE_X86)
    target_compile_definitions(${name} PRIVATE DIMSOLVE_X86)
    target_compile_options(${name} PRIVATE -mpopcnt)  # every x86-64 processor since 2008 has it
  endif()
endfunction()

set(KERNEL dimsolve/engines/kernel)
add_module(_kernel ${KERNEL})
add_module(_checker dimsolve/checker/compiled)

# The kernel has many units, so that an edit compiles few of them. Each would spend a third of its time on these.
target_precompile_headers(_kernel PRIVATE <algorithm> <atomic> <chrono> <functional> <map> <memory> <mutex> <numeric>
                          <optional> <shared_mutex> <span> <thread> <vector>)

# The inner loops are compiled again for each vector instruction set, and chosen at run time.
if(DIMSOLVE_X86)
  set(AVX2_FLAGS -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(AVX512_FLAGS ${AVX2_FLAGS} -mavx512f -mavx512vpopcntdq)
  foreach(set AVX2 AVX512)
    add_library(loops_${set} OBJECT ${KERNEL}/loops.cpp)
    target_compile_definitions(loops_${set} PRIVATE DIMSOLVE_${set})
    target_compile_options(loops_${set} PRIVATE ${${set}_FLAGS})
    target_link_libraries(_kernel PRIVATE loops_${set})
  endforeach()
endif()
