kernel_include = include_directories('.')

# Each program is its files end to end, so later ones may use what earlier ones define.
kernel_basics = files('layout.h', 'common.cl')
portable_kernels = kernel_basics + files(
  'bounds.h', 'unicode.h',
  'arrays.cl', 'scan.cl', 'histogram.cl', 'scatter.cl',
  'fold.cl', 'tokenize.cl', 'sets.cl', 'rank.cl', 'collapse.cl',
  'index.cl', 'signature.cl', 'tiles.cl', 'filter_portable.cl', 'filter_cpu.cl',
  'verify.cl', 'expand.cl')
tensor_kernels = kernel_basics + files('tiles.cl', 'filter_tensor.cl')
