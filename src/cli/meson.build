cli_sources = files(
  'bands.c', 'benchmark.c', 'cli.c', 'command_line.c', 'console.c', 'help.c', 'index_commands.c',
  'invocation.c', 'opener.c', 'outputs.c', 'printer.c', 'signals.c', 'titles.c',
)

looks_for_leaks = get_option('b_sanitize') != 'none' or get_option('b_coverage')
cli_args = looks_for_leaks or system == 'windows' ? ['-DCLI_TIDY_EXIT'] : []
ssjoin_cl = executable('ssjoin-cl', 'main.c', cli_sources,
  c_args: posix_only + cli_args,
  dependencies: [io_dep, ssjoin_dep],
  install: true)

generated_manuals = []
foreach kind, file : {
  'man': ['ssjoin-cl.1', get_option('mandir') / 'man1'],
  'bash': ['ssjoin-cl.bash', get_option('datadir') / 'bash-completion' / 'completions'],
  'zsh': ['_ssjoin-cl', get_option('datadir') / 'zsh' / 'site-functions'],
}
  generated_manuals += custom_target(input: 'templates' / file[0], output: file[0],
    command: [describe_options, kind, '@INPUT@'], capture: true,
    install: true, install_dir: file[1], install_tag: 'doc')
endforeach
