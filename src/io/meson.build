io_deps = [
  dependency('zlib', not_found_message: 'On Debian or Ubuntu: apt install zlib1g-dev'),
  dependency('libzstd', version: '>= 1.4',
    not_found_message: 'On Debian or Ubuntu: apt install libzstd-dev'),
  lzma_dep,
]
io_sources = files(
  'cell.c', 'codec.c', 'columns.c', 'concat.c', 'csv.c', 'csv_layout.c', 'csv_row.c', 'dataset.c',
  'decode.c', 'encoding.c', 'escape.c', 'folder_keys.c', 'format.c', 'input.c', 'io.c', 'json.c',
  'json_path.c', 'jsonl.c', 'lines.c', 'listing.c', 'outfile.c', 'outfolder.c', 'parts.c', 'reservation.c',
  'pipeline.c', 'raw.c', 'rows.c', 'selection.c', 'shard_pool.c', 'spec.c', 'table.c',
  'table_writer.c', 'utf8_check.c', 'writer.c',
)

io_dep = declare_dependency(
  link_with: static_library('io', io_sources,
    c_args: posix_only,
    dependencies: [base_dep, io_deps],
    gnu_symbol_visibility: 'hidden',
    pic: true),
  dependencies: [base_dep, io_deps])
