project('ssjoin-cl', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DCL_TARGET_OPENCL_VERSION=120',
  # A link's probabilities must not depend on whether the processor can fuse two operations.
  cc.get_supported_arguments('-ffp-contract=off'),
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c')

public_include = include_directories('include')
threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)

subdir('kernels')
subdir('src')
subdir('src/io')
subdir('src/cli')
if not get_option('duckdb').disabled()
  subdir('src/duckdb')
endif
if get_option('python')
  subdir('src/python')
else
  if host_machine.system() == 'linux'
    subdir('bench')
  endif
  cmocka_dep = dependency('cmocka', required: get_option('tests'),
    not_found_message: 'For the tests, on Debian or Ubuntu: apt install libcmocka-dev')
  if cmocka_dep.found()
    subdir('tests')
  endif
endif
subdir('src/python/ssjoin_cl')
