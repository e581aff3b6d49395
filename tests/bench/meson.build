bench_python = find_program('python3')
foreach name : ['generator', 'checker', 'peers', 'report', 'harness', 'nearest', 'corpus', 'link']
  test('bench-' + name, bench_python, args: ['-B', files('test_@0@.py'.format(name)), '-v'],
    depends: bench_tools + [ssjoin_cl], env: test_env, workdir: meson.project_build_root(),
    suite: 'bench', timeout: 600)
endforeach
