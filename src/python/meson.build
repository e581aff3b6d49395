python = import('python').find_installation()
# This machine's Python then only lends its layout to the wheel.
for_windows = meson.is_cross_build() and system == 'windows'
if for_windows
  python_dep = dependency('python-windows')
else
  python_dep = python.dependency(include_type: 'system', required: false)
endif
assert(python_dep.found() and cc.has_header('Python.h', dependencies: python_dep),
  'Python.h is missing. On Debian or Ubuntu: apt install python@0@-dev'.format(
    python.language_version()))

# The source builds for CPython from 3.10, and a wheel serves the one that built it and later ones.
# Older Mesons, which pip never uses, can still compile the extension for the static checks.
stable_abi = {'c_args': [cli_args, '-DPy_LIMITED_API=0x030a0000']}
if meson.version().version_compare('>= 1.3') and not for_windows
  stable_abi = {'c_args': cli_args, 'limited_api': '3.10'}
endif

native_sources = ['native/callbacks.c', 'native/context.c', 'native/index.c', 'native/module.c',
  'native/query.c', 'native/steps.c', 'native/text.c']
foreach name, module : {
  '_native': ['ssjoin_cl', [native_sources, 'native/convert.c'], internals_dep],
  '_files': ['ssjoin_cl', ['native/files.c', 'native/convert.c'], io_dep],
  '_ssjoin_cl_command': ['', ['native/command.c', 'native/plugin.c', cli_sources],
    [io_dep, ssjoin_dep]],
}
  settings = stable_abi + {
    'dependencies': [module[2], python_dep],
    # Another copy of libssjoin in the process must not stand in for the one linked here.
    'link_args': cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
    'gnu_symbol_visibility': 'hidden',
    'install': true,
    'install_tag': 'python-runtime',
  }
  if for_windows
    shared_module(name, module[1], name_prefix: '', name_suffix: 'pyd',
      install_dir: python.get_install_dir(pure: false) / module[0], kwargs: settings)
  else
    python.extension_module(name, module[1], subdir: module[0], kwargs: settings)
  endif
endforeach

python.install_sources('_ssjoin_cl_launcher.py', pure: false)
