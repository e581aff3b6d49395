utf8proc_dep = dependency('libutf8proc',
  not_found_message: 'On Debian or Ubuntu: apt install libutf8proc-dev')

base_sources = files('../arrow/builder.c', '../arrow/export.c', '../arrow/type.c',
  '../arrow/value_text.c', 'decimal.c', 'instant.c', 'strings.c', 'chunks.c', 'error.c', 'machine.c', 'monitor.c', 'names.c',
  'pool.c', 'sort.c', 'store.c', 'text.c', 'temp_file.c') + platform_sources

# The library, the command and the Python modules all link this.
base_dep = declare_dependency(
  link_with: static_library('base', base_sources,
    c_args: posix_only,
    include_directories: private_include,
    dependencies: [platform_deps, math_dep, utf8proc_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: private_include,
  dependencies: [platform_deps, math_dep, utf8proc_dep])
