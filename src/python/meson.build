python = import('python').find_installation()
python_dep = python.dependency(include_type: 'system', required: false)
assert(python_dep.found() and cc.has_header('Python.h', dependencies: python_dep),
  'Python.h is missing. On Debian or Ubuntu: apt install python@0@-dev'.format(
    python.language_version()))

# The source builds for CPython from 3.10, and a wheel serves the one that built it and later ones.
# Older Mesons, which pip never uses, can still compile the extension for the static checks.
stable_abi = {'c_args': '-DPy_LIMITED_API=0x030a0000'}
if meson.version().version_compare('>= 1.3')
  stable_abi = {'limited_api': '3.10'}
endif

native_sources = ['native/callbacks.c', 'native/context.c', 'native/index.c', 'native/module.c',
  'native/query.c', 'native/steps.c', 'native/text.c']
foreach name, module : {
  '_native': [native_sources, internals_dep],
  '_files': [['native/files.c'], io_dep],
}
  python.extension_module(name, module[0], 'native/convert.c',
    dependencies: [module[1], python_dep],
    # Another copy of libssjoin in the process must not stand in for the one linked here.
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
    gnu_symbol_visibility: 'hidden',
    subdir: 'ssjoin_cl', install: true, install_tag: 'python-runtime',
    kwargs: stable_abi)
endforeach

python.extension_module('_ssjoin_cl_command', 'native/command.c', 'native/plugin.c', cli_sources,
  dependencies: [io_dep, ssjoin_dep, python_dep],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  install: true, install_tag: 'python-runtime',
  kwargs: stable_abi)

python.install_sources('_ssjoin_cl_launcher.py', pure: false)
