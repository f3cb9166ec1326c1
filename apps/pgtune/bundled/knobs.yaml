# The knobs that tropism-pgtune turns. Edit a copy, and give it as --knobs FILE.
#
# A number has `least` and `most`, on a log scale unless it says `scale: linear`. Each is an amount
# such as 64MB, or a product with `memory`, `cores` and `clients` in it. A list of amounts stands for
# the smallest. Anything else has `choices`. `frozen: true` leaves a knob alone.
format: 1
knobs:
  # Memory. Each sort and hash table of each session may take work_mem.
  shared_buffers: {least: [64MB, memory / 16], most: memory / 4}
  wal_buffers: {least: 512kB, most: [64MB, memory / 64]}
  work_mem: {least: [1MB, memory / 64 / clients], most: [memory / 64, memory / 16 / clients]}
  hash_mem_multiplier: {least: 1, most: 4}

  # The planner's picture of the machine.
  effective_cache_size: {least: memory / 16, most: memory * 0.75}
  random_page_cost: {least: 1, most: 8}
  cpu_tuple_cost: {least: 0.003, most: 0.1}
  effective_io_concurrency: {least: 1, most: 256}

  # Parallel queries, and compiled ones.
  max_parallel_workers_per_gather: {least: 0, most: [cores, 8]}
  parallel_setup_cost: {least: 100, most: 100000}
  jit: {choices: [off, on]}
  jit_above_cost: {least: 10000, most: 10000000}

  # Writing. A short trial sees no checkpoint, so max_wal_size keeps to sizes that are safe anyway.
  max_wal_size: {least: [1GB, memory / 2], most: [8GB, memory]}
  bgwriter_lru_maxpages: {least: 50, most: 1000}
  commit_delay: {least: 0, most: 1000}

  # These stay as they are unless --trade-durability names them.
  fsync: {choices: [off, on]}
  synchronous_commit: {choices: [off, on]}
  full_page_writes: {choices: [off, on]}
