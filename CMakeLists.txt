cmake_minimum_required(VERSION 3.25)
project(veld VERSION 0.1.0 LANGUAGES C)

option(VELD_WERROR "Treat compiler warnings as errors" OFF)
option(VELD_TESTS "Build the unit tests, if cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
option(VELD_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
set(VELD_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings
                    -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(VELD_WERROR)
  add_compile_options(-Werror)
endif()
if(VELD_SANITIZE)
  add_compile_options(-fsanitize=${VELD_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=${VELD_SANITIZE})
  if(VELD_SANITIZE MATCHES address)
    # Forced inlining copies every check many times over, and makes the build several times slower.
    add_compile_definitions(VELD_ADDRESS_SANITIZER always_inline=unused)
  endif()
endif()

# Loading one shared library takes a tenth of a small link's time, so static ones are preferred.
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
set(dependencies Threads::Threads)
set(dependency_names z zstd nettle yaml iberty)
foreach(name ${dependency_names})
  find_library(VELD_LIB_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND dependencies ${VELD_LIB_${name}})
endforeach()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
# The command and the unit tests use this archive, in which every symbol can be reached.
add_library(libveld STATIC ${library_sources})
set_target_properties(libveld PROPERTIES OUTPUT_NAME veld_internal)
target_include_directories(libveld PUBLIC src include)
target_include_directories(libveld SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_link_libraries(libveld PUBLIC ${dependencies})
# This one computes in floating point, and must give the same order on every host.
set_source_files_properties(src/passes/call_graph.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/base/content_hash_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

# The public libraries show only the veld_ symbols. For the static one, that takes joining its objects.
add_custom_command(OUTPUT libveld.o DEPENDS libveld
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:libveld> -o libveld.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden libveld.o)
add_library(veld_static STATIC libveld.o)
add_library(veld_shared SHARED libveld.o)
add_custom_target(veld_joined_objects DEPENDS libveld.o)
foreach(library veld_static veld_shared)
  add_dependencies(${library} veld_joined_objects)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME veld LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE include)
endforeach()
target_link_libraries(veld_static PRIVATE ${dependencies})
target_link_libraries(veld_shared PRIVATE Threads::Threads z zstd nettle yaml ${VELD_LIB_iberty})
set_target_properties(veld_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(veld_shared PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
add_library(veld::static ALIAS veld_static)
add_library(veld::shared ALIAS veld_shared)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(veld ${command_sources})
target_link_libraries(veld PRIVATE libveld)
target_link_options(veld PRIVATE LINKER:--gc-sections)
add_custom_command(TARGET veld POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory libexec/veld/mingw
  COMMAND ${CMAKE_COMMAND} -E create_symlink veld ld.veld
  COMMAND ${CMAKE_COMMAND} -E create_symlink veld ld64.veld
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../../ld.veld libexec/veld/ld
  # MinGW's gcc knows its linker by an absolute path, but searches for the program that would run that.
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../ld libexec/veld/mingw/collect2
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../ld libexec/veld/mingw/ld
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})

if(VELD_TESTS)
  include(cmake/tests.cmake)
endif()
if(VELD_INSTALL)
  include(cmake/install.cmake)
endif()
