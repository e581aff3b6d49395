interpreter = import('python').find_installation()
headers = []
if not cc.has_header('duckdb_extension.h')
  fetched = run_command(interpreter, files('fetch_headers.py'), meson.current_build_dir() / 'headers',
    check: false)
  if fetched.returncode() != 0
    assert(get_option('duckdb').auto(), fetched.stderr())
    warning('The DuckDB extension is left out: ' + fetched.stderr())
    subdir_done()
  endif
  headers = include_directories('headers', is_system: true)
endif

extension_library = shared_module('ssjoin-duckdb',
  'call.c', 'contexts.c', 'extension.c', 'job.c', 'macros.c', 'statement.c', 'vectors.c',
  include_directories: headers,
  dependencies: internals_dep,
  # Another copy of libssjoin in the process must not stand in for the one linked here.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden')

duckdb_platform = '_'.join([
  {'darwin': 'osx'}.get(host_machine.system(), host_machine.system()),
  {'x86_64': 'amd64', 'aarch64': 'arm64'}.get(host_machine.cpu_family(), host_machine.cpu_family()),
])
custom_target(input: extension_library, output: 'ssjoin.duckdb_extension',
  command: [interpreter, files('add_footer.py'), '@INPUT@', '@OUTPUT@', duckdb_platform,
    meson.project_version()],
  install: true,
  install_dir: (get_option('python') ? interpreter.get_install_dir(pure: false) / 'ssjoin_cl'
                                     : get_option('libdir')),
  install_tag: get_option('python') ? 'python-runtime' : 'runtime')
