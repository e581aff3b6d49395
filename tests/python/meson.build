# pip builds the package apart from this build, so sanitizer builds would only repeat these tests.
if get_option('b_sanitize') == 'none'
  test('python', find_program('run.sh'),
    args: [meson.current_build_dir(), '-m', 'not install'],
    env: test_env, suite: 'python', timeout: 1200, priority: 20)
endif
