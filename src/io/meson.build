io_deps = [
  threads_dep,
  dependency('zlib'),
  dependency('libzstd', version: '>= 1.4'),
  dependency('liblzma'),
  dependency('iconv'),
]
io_sources = files(
  'area.c', 'codec.c', 'csv.c', 'csv_layout.c', 'csv_row.c', 'encoding.c', 'escape.c', 'format.c',
  'input.c', 'io.c', 'json.c', 'jsonl.c', 'lines.c', 'names.c', 'output.c', 'rows.c', 'source.c',
  'survey.c', 'table.c', 'workers.c', 'writer.c',
)
io_include = [public_include, include_directories('..')]
io_dep = declare_dependency(
  link_with: static_library('io', io_sources, include_directories: public_include,
    dependencies: io_deps),
  include_directories: io_include,
  dependencies: io_deps)
