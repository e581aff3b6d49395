io_deps = [
  dependency('zlib', not_found_message: 'On Debian or Ubuntu: apt install zlib1g-dev'),
  dependency('libzstd', version: '>= 1.4',
    not_found_message: 'On Debian or Ubuntu: apt install libzstd-dev'),
  lzma_dep,
  dependency('iconv'),
  dependency('libutf8proc',
    not_found_message: 'On Debian or Ubuntu: apt install libutf8proc-dev'),
]
io_sources = files(
  'codec.c', 'crew.c', 'csv.c', 'csv_layout.c', 'csv_row.c', 'dataset.c', 'encoding.c', 'escape.c',
  'format.c', 'gather.c', 'helper.c', 'input.c', 'io.c', 'json.c', 'jsonl.c', 'lines.c',
  'listing.c', 'missing.c', 'names.c', 'outfile.c', 'outfolder.c', 'parquet.c', 'pipeline.c',
  'raw.c', 'rows.c', 'sift.c', 'table.c', 'utf8_check.c', 'writer.c',
)

io_dep = declare_dependency(
  link_with: static_library('io', io_sources,
    c_args: posix_only,
    dependencies: [base_dep, io_deps],
    gnu_symbol_visibility: 'hidden',
    pic: true),
  dependencies: [base_dep, io_deps])
