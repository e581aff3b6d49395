private_include = [public_include, kernel_include, include_directories('.')]
opencl_dep = dependency('OpenCL',
  not_found_message: 'On Debian or Ubuntu: apt install pkg-config ocl-icd-opencl-dev')
subdir('base')
library_deps = [base_dep, opencl_dep, threads_dep, math_dep, cc.find_library('dl', required: false)]

embed = executable('embed', 'tools/embed.c', native: true)
make_fold_table = executable('make-fold-table', 'tools/make_fold_table.c',
  c_args: '-D_GNU_SOURCE',
  include_directories: private_include,
  dependencies: dependency('libutf8proc', native: true,
    not_found_message: 'On Debian or Ubuntu: apt install libutf8proc-dev'),
  native: true)

generated = [
  custom_target(output: 'portable_source.c', input: portable_kernels,
    command: [embed, '@OUTPUT@', 'portable_source', '@INPUT@']),
  custom_target(output: 'tensor_source.c', input: tensor_kernels,
    command: [embed, '@OUTPUT@', 'tensor_source', '@INPUT@']),
  custom_target(output: 'fold_table.c', command: [make_fold_table, '@OUTPUT@']),
]

library_sources = files(
  'api/context.c', 'api/known_answer.c', 'api/request.c', 'api/run.c', 'api/statistics.c',
  'device/arena.c', 'device/cache.c', 'device/device.c', 'device/discover.c', 'device/launch.c',
  'device/program.c', 'device/transfer.c', 'device/tuning.c',
  'join/collapse.c', 'join/collect.c', 'join/filter.c', 'join/index.c', 'join/job.c',
  'join/keys.c', 'join/load.c', 'join/parts.c', 'join/planner.c', 'join/primitives.c',
  'join/schedule.c', 'join/sets.c', 'join/threshold.c', 'join/tokenize.c', 'join/unit.c',
  'sinks/clusters.c', 'sinks/histogram.c', 'sinks/one_to_one.c', 'sinks/output.c', 'sinks/pairs.c',
  'sinks/sink.c', 'sinks/sorter.c', 'sinks/top.c', 'sinks/unmatched.c',
)

# The command and the Python module link this, so that each is one file.
static_ssjoin = static_library('ssjoin-static', library_sources, generated,
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
ssjoin_dep = declare_dependency(
  include_directories: public_include, link_with: static_ssjoin, dependencies: library_deps)
internals_dep = declare_dependency(include_directories: private_include, dependencies: ssjoin_dep)

if not get_option('python')
  libssjoin = shared_library('ssjoin',
    link_whole: static_ssjoin,
    dependencies: library_deps,
    version: meson.project_version(),
    install: true)
  install_headers('../include/ssjoin.h')
  import('pkgconfig').generate(
    name: 'ssjoin',
    description: 'Exact set-similarity joins on OpenCL devices',
    libraries: ['-L${libdir}', '-lssjoin'])
  kernel_variants = executable('kernel-variants', 'tools/kernel_variants.c',
    dependencies: internals_dep)
endif
