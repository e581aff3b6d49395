test('installed', find_program('test_installed.py'),
  args: [meson.project_build_root(), get_option('prefix'), meson.project_version()],
  depends: [libssjoin, ssjoin_cl], env: test_env, suite: 'project', timeout: 300)

test('includes', find_program('test_includes.py'), suite: 'project')

# Built here too, so that the linters know how to read it.
executable('user-program', 'user_program.c', dependencies: ssjoin_dep)
static_library('shops', 'shops.c', dependencies: ssjoin_dep)
