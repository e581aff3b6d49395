io_deps = [
  threads_dep,
  dependency('zlib', not_found_message: 'On Debian or Ubuntu: apt install zlib1g-dev'),
  dependency('libzstd', version: '>= 1.4',
    not_found_message: 'On Debian or Ubuntu: apt install libzstd-dev'),
  dependency('liblzma', not_found_message: 'On Debian or Ubuntu: apt install liblzma-dev'),
  dependency('iconv'),
]
io_sources = []
foreach name : [
  'area', 'codec', 'csv', 'csv_layout', 'csv_row', 'encoding', 'escape', 'format', 'input', 'io',
  'json', 'jsonl', 'lines', 'names', 'outfile', 'rows', 'source', 'survey', 'table', 'workers',
  'writer',
]
  io_sources += files('..' / 'io' / name + '.c')
endforeach
io_include = [public_include, include_directories('..')]
io_dep = declare_dependency(
  link_with: static_library('io', io_sources,
    include_directories: public_include, dependencies: io_deps),
  include_directories: io_include,
  dependencies: io_deps)

request_sources = files('arguments.c', 'request.c', 'values.c')
cli_sources = request_sources + files(
  'answer.c', 'console.c', 'driver.c', 'histogram.c', 'job.c', 'main.c', 'report.c', 'signals.c',
  'summary.c',
)

ssjoin_cl = executable('ssjoin-cl', cli_sources,
  c_args: get_option('b_sanitize') != 'none' or get_option('b_coverage') ? ['-DCLI_TIDY_EXIT'] : [],
  dependencies: [io_dep, ssjoin_dep],
  install: true)

install_man('ssjoin-cl.1')
install_data('completions/ssjoin-cl.bash',
  rename: 'ssjoin-cl', install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completions/_ssjoin-cl',
  install_dir: get_option('datadir') / 'zsh' / 'site-functions')
