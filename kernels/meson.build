kernel_include = include_directories('.')

# Each program is built when a join first launches one of its kernels, and has known answers of its
# own in src/api/known_answer.c. NAME*N has N variants, which get their number as VARIANT.
programs = {
  'basic': [
    'primitives/arrays.cl', 'primitives/scan.cl', 'primitives/sort.cl',
    'corpus/fold.cl', 'corpus/tokenize.cl', 'corpus/sets.cl', 'corpus/sets_cpu.cl', 'corpus/sets_gpu.cl',
    'corpus/rank.cl', 'corpus/collapse.cl',
    'search/prefix_index.cl', 'search/ranges.cl', 'search/sample.cl', 'search/verify.cl',
  ],
  'filter*4': ['search/filter_cpu.cl', 'search/filter_portable.cl'],
  'tensor*3': ['search/filter_tensor.cl'],
  'long_sets': ['corpus/long_sets.cl'],
  'long_bags': ['corpus/long_bags.cl'],
  'long_text': ['corpus/long_text.cl'],
  'unspaced': ['corpus/unspaced.cl'],
  'tags': ['corpus/tags.cl'],
  'exact_ranks': ['corpus/exact_ranks.cl'],
  'probe': ['corpus/probe.cl'],
  'sketch': ['search/scan_sketches.cl'],
  'fingerprints': ['corpus/fingerprints.cl'],
  'connect': ['partition/connect.cl'],
  'accumulate': [
    'corpus/vectors.cl', 'search/postings.cl', 'search/accumulate.cl', 'search/accumulate_cpu.cl',
    'search/settle.cl',
  ],
  'weights': ['corpus/weights.cl', 'answer/weighted_keys.cl'],
  'weighted_tiles': ['search/weighted.cl'],
  'edits': ['corpus/texts.cl', 'search/grams.cl', 'search/verify_texts.cl'],
  'require': ['corpus/traits.cl', 'search/require.cl'],
  'descend': ['search/descend.cl'],
  'rows': ['answer/rows.cl'],
  'groups': ['search/seed.cl', 'answer/groups.cl'],
  'top': ['answer/top.cl'],
  'histogram': ['answer/histogram.cl'],
  'weighted_bands': ['answer/weighted_bands.cl'],
}

program_recipes = []
foreach name, sources : programs
  program_recipes += name + '=' + ','.join(sources)
endforeach
kernel_root = meson.current_source_dir()
