# For base, io and cli, so that a call which belongs in system.h does not compile elsewhere.
posix_only = ['-U_GNU_SOURCE', '-D_XOPEN_SOURCE=700']

system = get_option('system')
if system == 'auto'
  system = host_machine.system() == 'linux' ? 'linux' : 'posix'
endif

utf8proc_dep = dependency('libutf8proc',
  not_found_message: 'On Debian or Ubuntu: apt install libutf8proc-dev')

base_sources = files('../arrow/builder.c', '../arrow/export.c', '../arrow/type.c',
  '../arrow/value_text.c', 'decimal.c', 'strings.c', 'chunks.c', 'draft.c', 'error.c', 'machine.c', 'monitor.c', 'names.c',
  'pages.c', 'pool.c', 'sort.c', 'store.c', 'text.c', 'system_' + system + '.c')

# The library, the command and the Python modules all link this.
base_dep = declare_dependency(
  link_with: static_library('base', base_sources,
    c_args: posix_only,
    include_directories: private_include,
    dependencies: [threads_dep, math_dep, utf8proc_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: private_include,
  dependencies: [threads_dep, math_dep, utf8proc_dep])
