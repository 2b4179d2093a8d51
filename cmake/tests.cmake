# The programs that tests/run and scripts/fuzz use.

# The examples, and the programs that test the public API, see only what any user of the library does.
file(GLOB client_sources CONFIGURE_DEPENDS examples/*.c tests/library/*.c)
foreach(source ${client_sources})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS_NO_SHARED ON)
  target_link_libraries(${name} PRIVATE veld::shared Threads::Threads)
endforeach()

# Makes FOLDER/NAME from tests/FOLDER/NAME.c, with the library's calls to the other arguments wrapped.
function(add_inside_program folder name)
  add_executable(${folder}_${name} tests/${folder}/${name}.c)
  set_target_properties(${folder}_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(${folder}_${name} PRIVATE libveld)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${folder}_${name} PRIVATE ${ARGN})
endfunction()

add_inside_program(faults allocations arena_alloc arena_alloc_array arena_text arena_format arena_vformat)

foreach(name replay libfuzzer)
  add_inside_program(fuzz ${name} open64 mmap64 madvise dlopen mkdir)
  target_sources(fuzz_${name} PRIVATE tests/fuzz/targets.c)
endforeach()
# Only scripts/fuzz builds this one.
set_target_properties(fuzz_libfuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_options(fuzz_libfuzzer PRIVATE -fsanitize=fuzzer)

find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_LIBRARY)
  enable_testing()
  file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/*.c)
  foreach(source ${unit_sources})
    cmake_path(GET source STEM name)
    add_inside_program(unit ${name})
    target_link_libraries(unit_${name} PRIVATE ${CMOCKA_LIBRARY})
    add_test(NAME ${name} COMMAND unit_${name})
  endforeach()
endif()
