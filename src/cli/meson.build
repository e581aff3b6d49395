subdir('../io')

request_sources = files('arguments.c', 'request.c', 'values.c')
cli_sources = request_sources + files(
  'answer.c', 'console.c', 'driver.c', 'histogram.c', 'job.c', 'main.c', 'report.c', 'signals.c',
  'summary.c',
)

ssjoin_cl = executable('ssjoin-cl', cli_sources,
  c_args: get_option('b_sanitize') != 'none' or get_option('b_coverage') ? ['-DCLI_TIDY_EXIT'] : [],
  dependencies: [io_dep, ssjoin_dep],
  install: true)
