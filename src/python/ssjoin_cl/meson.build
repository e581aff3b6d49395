# Every build makes this, since mypy needs it.
keywords = {'output': '_keywords.py', 'command': [describe_options, 'python'], 'capture': true}
if not get_option('python')
  custom_target(build_by_default: true, kwargs: keywords)
  subdir_done()
endif

custom_target(install: true, install_dir: python.get_install_dir(pure: false) / 'ssjoin_cl',
  install_tag: 'python-runtime', kwargs: keywords)
python.install_sources(
  '__init__.py', '_answers.py', '_api.py', '_arguments.py', '_files.pyi', '_frames.py', '_index.py',
  '_inputs.py', '_library.py', '_native.pyi', '_objects.py', '_query.py', '_relay.py',
  '_results.py', '_values.py', '_warn.py', 'duckdb.py', 'py.typed',
  subdir: 'ssjoin_cl', pure: false)
subdir('_paths')
subdir('dask')
