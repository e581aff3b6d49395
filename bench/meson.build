# The programs that run.py drives. None is installed.
bench_common = declare_dependency(
  link_with: static_library('bench-common', 'tools/common.c', 'tools/corpus.c', 'tools/recipe.c',
    'tools/records.c', dependencies: threads_dep),
  dependencies: threads_dep)

bench_tools = [
  executable('ssjoin-generate', 'tools/generate.c', dependencies: bench_common),
  executable('ssjoin-people', 'tools/people.c', dependencies: bench_common),
  # Static, so that it can be copied to a machine that has nothing but a driver.
  executable('ssjoin-check', 'tools/check.c', 'tools/pairs.c', 'tools/planted.c',
    'tools/similarity.c',
    dependencies: [bench_common, dependency('libutf8proc', static: true)]),
  executable('ssjoin-open-device', 'tools/open_device.c',
    dependencies: [bench_common, dependency('OpenCL')]),
]

# For fit_link.py.
shared_module('ssjoin-link-features', 'tools/link_features.c', dependencies: internals_dep,
  build_by_default: false)
