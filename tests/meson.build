kernel_cache = meson.project_build_root() / 'kernel-cache'
test_env = environment({'SSJOIN_CL_CACHE': kernel_cache})

support_library = static_library('test-support',
  'support/brute_force.c', 'support/texts.c', 'support/support.c', 'support/trial.c',
  'support/scratch.c', 'support/twin_scores.c', 'support/twin_tokens.c', 'kernels/rig.c',
  'index/indexes.c',
  c_args: '-Wno-missing-field-initializers',
  dependencies: [internals_dep, cmocka_dep, dependency('libutf8proc')])
support_dep = declare_dependency(
  link_with: support_library,
  compile_args: '-Wno-missing-field-initializers',
  dependencies: [internals_dep, cmocka_dep, dependency('libutf8proc')])

library_tests = {}
foreach path : [
  'unit/test_arrow', 'unit/test_bounds', 'unit/test_cache', 'unit/test_machine', 'unit/test_planner',
  'unit/test_launches', 'unit/test_strata',
  'kernels/test_filter', 'kernels/test_primitives', 'kernels/test_sets',
  'join/test_answers', 'join/test_api', 'join/test_dedup', 'join/test_edits', 'join/test_extremes',
  'join/test_components',
  'index/test_search', 'index/test_changes', 'index/test_file',
  'join/test_keys', 'join/test_link', 'join/test_long_text', 'join/test_nearest',
  'join/test_pruning', 'join/test_query', 'join/test_random', 'join/test_steps', 'join/test_units',
]
  library_tests += {
    path.split('test_')[1]: executable(path.underscorify(), path + '.c', dependencies: support_dep),
  }
endforeach

foreach name : ['arrow', 'bounds', 'cache', 'launches', 'machine', 'planner', 'strata']
  test(name, library_tests[name], suite: 'unit', workdir: meson.current_source_dir() / 'unit')
endforeach

foreach name : ['answers', 'api', 'dedup', 'extremes', 'keys', 'link', 'nearest', 'pruning', 'query', 'steps', 'units']
  test(name, library_tests[name], suite: 'join', env: test_env, timeout: 600)
endforeach

foreach name : ['changes', 'file']
  test('index-' + name, library_tests[name], suite: 'join', env: test_env, timeout: 600,
    workdir: meson.current_source_dir())
endforeach

# A GPU cuts a run up in ways of its own.
test('sets-gpu', library_tests['sets'], suite: ['join', 'tiny'], timeout: 600,
  env: {'SSJOIN_CL_CACHE': kernel_cache, 'SSJOIN_CL_TUNE': 'group=64'})
test('units-gpu', library_tests['units'], suite: ['join', 'tiny'], timeout: 600,
  env: {'SSJOIN_CL_CACHE': kernel_cache, 'SSJOIN_CL_TUNE': 'group=64'})
test('pruning-gpu', library_tests['pruning'], suite: ['join', 'tiny'], timeout: 600,
  env: {'SSJOIN_CL_CACHE': kernel_cache, 'SSJOIN_CL_TUNE': 'group=64,tiny=1'})

# The kernels as the device gets them, and in both shapes with tiny blocks and queues, so that small
# inputs cross every boundary. See src/device/README.md for these settings.
kernel_tests = ['filter', 'primitives', 'sets', 'long_text', 'random', 'edits', 'search', 'components']
foreach shape, tune : {'': '', '-tiny-cpu': 'group=1,tiny=1', '-tiny-gpu': 'group=64,tiny=1'}
  foreach name : kernel_tests
    test(name + shape, library_tests[name], suite: tune == '' ? 'join' : ['join', 'tiny'],
      timeout: 900,
      env: {'SSJOIN_CL_CACHE': kernel_cache, 'SSJOIN_CL_TUNE': tune})
  endforeach
endforeach

if get_option('b_sanitize') == 'none' and host_machine.system() == 'linux'
  foreach run : [
    ['filter', '32', '16384', ''],
    ['primitives', '32', '16384', 'tiny=1'],
    ['long_text', '32', '16384', 'tiny=1'],
    ['random', '32', '16384', 'tiny=1'],
    ['pruning', '32', '16384', 'tiny=1'],
    ['edits', '32', '16384', 'tiny=1'],
    ['components', '32', '16384', 'tiny=1'],
    ['random', '256', '32768', ''],
    ['random', '1', '16384', 'tiny=1'],
  ]
    test('@0@-in-groups-of-@1@'.format(run[0], run[1]), find_program('join/under_oclgrind.sh'),
      args: [run[1], run[2], library_tests[run[0]]],
      env: {'SSJOIN_CL_CACHE': '', 'SSJOIN_CL_TUNE': run[3]},
      suite: 'oclgrind', timeout: 900)
  endforeach
endif

subdir('cli')
# The rest needs Linux's linker, or its tools.
if host_machine.system() != 'linux'
  subdir_done()
endif

wrap_flags = []
foreach name : '''malloc calloc realloc mmap64 munmap pthread_create posix_fallocate64 pread64 pwrite64
  clGetPlatformIDs clGetDeviceIDs clGetPlatformInfo clGetDeviceInfo clGetProgramInfo
  clGetEventProfilingInfo clGetKernelWorkGroupInfo clBuildProgram clFlush clFinish clWaitForEvents
  clSetKernelArg clEnqueueNDRangeKernel clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueMapBuffer
  clEnqueueCopyBuffer clEnqueueUnmapMemObject clCreateContext clCreateCommandQueue clCreateBuffer clCreateKernel
  clCreateProgramWithSource clCreateProgramWithBinary clReleaseContext clReleaseCommandQueue
  clReleaseMemObject clReleaseProgram clReleaseKernel clReleaseEvent clGetEventInfo launch_range'''.split()
  wrap_flags += '-Wl,--wrap=' + name
endforeach
foreach name : ['faults', 'index_faults', 'opening']
  test(name,
    executable('test_' + name, 'faults/test_' + name + '.c', 'faults/inject.c',
      dependencies: support_dep, link_args: wrap_flags),
    suite: 'faults', env: test_env, timeout: 900, priority: 5)
endforeach

subdir('fuzz')
subdir('portability')
subdir('project')
subdir('python')
subdir('bench')
