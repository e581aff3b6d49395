test('base', executable('test_base', '../unit/test_base.c', dependencies: [base_dep, cmocka_dep]),
  suite: 'unit')

test('platform',
  executable('test_platform', '../unit/test_platform.c', '../support/scratch.c',
    include_directories: include_directories('..'),
    dependencies: [base_dep, cmocka_dep]),
  suite: 'unit')

foreach name : ['reading', 'large', 'writing']
  test('io-' + name,
    executable('test_io_' + name, files('../io/test_' + name + '.c', '../io/fixture.c'),
      dependencies: [io_dep, cmocka_dep]),
    suite: 'io',
    timeout: 120)
endforeach

if host_machine.system() != 'linux'
  subdir_done()
endif

# It links the shared library, so that only the command's own calls are wrapped.
wraps = []
foreach name : [
  'malloc', 'calloc', 'realloc', 'free', 'mmap64', 'mremap', 'munmap', 'posix_fallocate64',
  'iconv_open', 'pthread_create', 'open64', 'fsync',
]
  wraps += '-Wl,--wrap=' + name
endforeach
faulty_command = executable('ssjoin-cl-faulty', '../../src/cli/main.c', cli_sources, 'faults.c',
  c_args: '-DCLI_TIDY_EXIT',
  link_args: wraps,
  link_with: libssjoin,
  dependencies: io_dep)

foreach name : [
  'usage', 'drivers', 'answers', 'keys', 'files', 'output', 'terminal', 'memory', 'faults', 'docs',
  'shards', 'dedup', 'link', 'report', 'rules', 'index', 'daily',
]
  test('cli-' + name, find_program('run.sh'),
    args: [files('test_' + name + '.py'), '--command', ssjoin_cl, '--faulty-command', faulty_command,
           '--system', system],
    depends: generated_manuals,
    env: test_env,
    suite: 'cli',
    timeout: 600)
endforeach
