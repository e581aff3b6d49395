# Each target runs briefly as a test of the `fuzz` suite. For a long run, give it a folder of its own:
#   BUILD/tests/fuzz/fuzz-tables -max_total_time=600 -dict=words.dict FOLDER seeds/tables
if not get_option('fuzz')
  subdir_done()
endif

fuzz_flags = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
fuzzed = static_library('fuzzed', io_sources, base_sources, library_sources, generated,
  c_args: [fuzz_flags, posix_only], include_directories: private_include,
  dependencies: [io_deps, library_deps])

foreach name, sources : {
  'tables': ['reading.c'],
  'jsonl': ['reading.c'],
  'index': [],
  'options': files('../../src/cli/command_line.c'),
}
  target = executable('fuzz-' + name, name + '.c', sources, embedded[0],
    c_args: fuzz_flags,
    link_args: fuzz_flags,
    link_with: fuzzed,
    include_directories: private_include,
    dependencies: [io_deps, library_deps])
  # libFuzzer adds to the first folder that it is given, so that must not be the seeds.
  corpus = meson.current_build_dir() / name + '-corpus'
  run_command('mkdir', '-p', corpus, check: true)
  test('fuzz-' + name, target,
    args: ['-max_total_time=10', '-dict=' + meson.current_source_dir() / 'words.dict', corpus,
           meson.current_source_dir() / 'seeds' / name, name == 'index' ? [meson.current_source_dir() / '../cli/fixtures'] : []],
    suite: 'fuzz',
    timeout: 120)
endforeach
