add_library(fuzzed_readers OBJECT
  fuzz/checkpoint.c fuzz/chunk.c fuzz/common.c fuzz/config.c fuzz/dataset.c fuzz/edits.c fuzz/policy.c)
target_link_libraries(fuzzed_readers PUBLIC test_support)
target_link_options(fuzzed_readers INTERFACE -Wl,--wrap=fsync)
target_link_libraries(fuzz_readers PRIVATE fuzzed_readers)

# Only clang can link this; see `make fuzz`.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/main.c)
target_link_libraries(fuzzer PRIVATE fuzzed_readers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -Wl,--wrap=mmap,--wrap=munmap)
