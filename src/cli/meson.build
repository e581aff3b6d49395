intent_sources = files('arguments.c', 'choices.c', 'intent.c', 'values.c')
cli_sources = intent_sources + files(
  'bands.c', 'console.c', 'indexing.c', 'invocation.c', 'main.c', 'opener.c', 'printer.c',
  'result_table.c', 'signals.c', 'summary.c',
)

looks_for_leaks = get_option('b_sanitize') != 'none' or get_option('b_coverage')
ssjoin_cl = executable('ssjoin-cl', cli_sources,
  c_args: posix_only + (looks_for_leaks ? ['-DCLI_TIDY_EXIT'] : []),
  dependencies: [io_dep, ssjoin_dep],
  install: true)

install_man('ssjoin-cl.1')
install_data('completions/ssjoin-cl.bash',
  rename: 'ssjoin-cl', install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completions/_ssjoin-cl',
  install_dir: get_option('datadir') / 'zsh' / 'site-functions')
