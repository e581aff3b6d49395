test_env = environment({'SSJOIN_CL_CACHE': meson.project_build_root() / 'kernel-cache'})

subdir('cli')
subdir('fuzz')
subdir('portability')
subdir('project')
subdir('python')
subdir('bench')
