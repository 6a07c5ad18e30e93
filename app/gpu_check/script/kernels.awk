# Sums the CSV of ncu for each kernel. Prints a table, and adds JSON lines to the file $ROWS.
# Other lines pass through. Fails if there is no kernel.

function total(kernel, metric) { return sums[kernel, metric ".sum"] }

/^==PROF==/ { next }
!/^"/ { print; next }

{ count = split(substr($0, 2), cells, /","/); sub(/",?\r?$/, "", cells[count]) }

cells[1] == "ID" {
  for (k = 1; k <= count; ++k) column[cells[k]] = k
  next
}

{
  kernel = cells[column["Kernel Name"]]
  sub(/\([^()]*\)$/, "", kernel)
  gsub(/^void |fibra::|gpu::|["\\]/, "", kernel)
  metric = cells[column["Metric Name"]]
  value = cells[column["Metric Value"]]
  gsub(/,/, "", value)
  if (!(kernel in launches)) { order[++kernels] = kernel; launches[kernel] = 0 }
  if (metric == "gpu__time_duration.sum") ++launches[kernel]
  sums[kernel, metric] += value
}

END {
  if (kernels == 0) { print "ncu profiled no kernel."; exit 1 }
  printf "%8s %9s %10s %10s %14s %14s  %s\n", "launches", "ms", "memory MB", "L2 MB", "instructions", "of them FP64", "kernel"
  for (k = 1; k <= kernels; ++k) {
    kernel = order[k]
    ms = total(kernel, "gpu__time_duration") / 1e6
    memory = total(kernel, "dram__bytes")
    cache = total(kernel, "lts__t_bytes")
    all = total(kernel, "sm__inst_executed")
    fp64 = total(kernel, "sm__inst_executed_pipe_fp64")
    printf "%8d %9.3f %10.1f %10.1f %14.0f %14.0f  %s\n", launches[kernel], ms, memory / 1e6, cache / 1e6, all, fp64, kernel
    printf "{\"table\":\"kernels\",\"kernel\":\"%s\",\"launches\":%d,\"ms\":%.6f,", kernel, launches[kernel], ms >>ENVIRON["ROWS"]
    printf "\"memory_bytes\":%.0f,\"l2_bytes\":%.0f,\"instructions\":%.0f,\"fp64_instructions\":%.0f}\n", memory, cache, all, fp64 >>ENVIRON["ROWS"]
  }
}
