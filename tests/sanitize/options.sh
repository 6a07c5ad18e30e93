# shellcheck shell=bash disable=SC2034,SC2154
# How ./run sanitize and ./run fuzz run the sanitizers, and on which tests.

common="external_symbolizer_path=$environments/sanitize/bin/llvm-symbolizer allocator_may_return_null=1"
export ASAN_OPTIONS="$common"
export UBSAN_OPTIONS="$common print_stacktrace=1"
export TSAN_OPTIONS="$common ignore_noninstrumented_modules=1"
export QTEST_FUNCTION_TIMEOUT=3000000

# These limit the address space, of which the sanitizers reserve terabytes, or try a package.
unfit_for_sanitizers='^(hostile_files|out_of_memory|installed_.*)$'

threaded_tests=(cp_als_test cp_methods_test tucker_test stopping_test read_test import_test project_test
  products_test models_operations_test models_test data_window_test recovery_window_test rough_use_test)
