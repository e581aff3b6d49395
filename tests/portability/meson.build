foreach target : ['sm_80', 'gfx90a', 'gfx1030', 'dg2', 'tgllp']
  test('compile-for-' + target, find_program('compile_variants.py'),
    args: [kernel_variants, target], suite: 'portability', timeout: 900, priority: 10)
endforeach
