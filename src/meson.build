private_include = [public_include, kernel_include, include_directories('.')]
opencl_dep = dependency('OpenCL',
  not_found_message: 'On Debian or Ubuntu: apt install pkg-config ocl-icd-opencl-dev')
subdir('platform')
subdir('base')
lzma_dep = dependency('liblzma', not_found_message: 'On Debian or Ubuntu: apt install liblzma-dev')
library_deps = [base_dep, opencl_dep, lzma_dep, math_dep]

make_fold_table = executable('make-fold-table', 'tools/make_fold_table.c',
  c_args: '-D_GNU_SOURCE',
  include_directories: private_include,
  dependencies: dependency('libutf8proc', native: true,
    not_found_message: 'On Debian or Ubuntu: apt install libutf8proc-dev'),
  native: true)

describe_options = executable('describe-options', 'tools/describe_options.c',
  'tools/describe_python.c', 'query/options.c',
  include_directories: private_include,
  native: true)

embedded = custom_target(output: ['kernels.h', 'kernels.c'], depfile: 'kernels.d',
  command: [find_program('tools/embed_kernels.py'), '@OUTPUT0@', '@OUTPUT1@', '@DEPFILE@',
    kernel_root, program_recipes])
generated = [
  embedded,
  custom_target(output: 'page_text.c',
    input: ['report/page.html', 'report/page.css', 'report/page.js'],
    command: [find_program('tools/embed_page.py'), '@OUTPUT@', '@INPUT@']),
  custom_target(output: 'fold_table.c', command: [make_fold_table, '@OUTPUT@']),
]

library_sources = []
foreach folder, names : {
  'device': ['arena', 'cache', 'commands', 'discover', 'driver', 'keep', 'launch', 'meter', 'open',
    'primitives', 'program', 'transfer', 'tuning'],
  'measure': ['threshold'],
  'corpus': ['bag', 'blocks', 'build', 'fingerprints', 'collapse', 'fold', 'key', 'load', 'rank', 'sets',
    'source', 'texts', 'tokenize', 'tokenizer', 'vectors', 'vocabulary', 'weights'],
  'search': ['accumulate', 'batcher', 'best', 'descend', 'filter', 'prefix_index', 'invert', 'planner', 'require',
    'scratch', 'search', 'sweep', 'weighted'],
  'answer': ['answer', 'bands', 'clusters', 'collector', 'greedy', 'histogram', 'join',
    'one_to_one', 'output', 'pairs', 'row', 'sorter', 'top', 'unmatched'],
  'partition': ['packet', 'spool', 'connect', 'rounds'],
  'exec': ['ask', 'attempt', 'crowd', 'dedup', 'components', 'lists', 'parts', 'spooling', 'prepare',
    'schedule', 'strata', 'subset', 'scheme', 'unit', 'values'],
  'link': ['answers', 'clusters', 'columns', 'compare', 'constants', 'crowds', 'dates', 'duplicates',
    'frequencies', 'graph', 'identifiers', 'keys', 'labels', 'link', 'links', 'mentions', 'model', 'neighbours', 'partners',
    'postings', 'records', 'require', 'review', 'rounds', 'words', 'summary', 'task', 'values'],
  'index': ['batch', 'build', 'catalog', 'change', 'format', 'format1', 'frequencies',
    'host_postings', 'load', 'narrow', 'posted', 'posting_block', 'resident', 'save', 'segment',
    'settings', 'shortlist', 'sketch', 'sketch_filter', 'sketch_scan', 'small_join', 'verify', 'version', 'work',
    'write'],
  'report': ['page'],
  'query': ['arguments', 'batch', 'bind', 'column_path', 'execute', 'indexing', 'labels', 'link_columns', 'naming',
    'options', 'outcome', 'plan', 'prefer', 'public', 'query', 'read', 'remembered', 'report',
    'result', 'side', 'storing', 'stream', 'token_sets'],
  'api': ['context', 'index', 'index_change', 'index_search',
    'known_answer', 'known_sample', 'request', 'run', 'scoring',
    'statistics', 'steps'],
}
  foreach name : names
    library_sources += files(folder / name + '.c')
  endforeach
endforeach

# The command and the Python module link this, so that each is one file.
static_ssjoin = static_library('ssjoin-static', library_sources, generated,
  c_args: [posix_only, '-DSSJOIN_BUILDING'],
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
ssjoin_dep = declare_dependency(
  include_directories: public_include, link_with: static_ssjoin, dependencies: library_deps)
internals_dep = declare_dependency(
  sources: embedded[0], include_directories: private_include, dependencies: ssjoin_dep)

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
