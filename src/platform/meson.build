# So that a call which is not even POSIX does not compile outside linux.c.
posix_only = ['-U_GNU_SOURCE', '-D_XOPEN_SOURCE=700']

system = get_option('system')
if system == 'auto'
  system = host_machine.system() in ['linux', 'windows'] ? host_machine.system() : 'posix'
endif

if system == 'windows'
  extra = 'win32.c'
  platform_deps = [cc.find_library('shlwapi')]
else
  extra = system == 'linux' ? 'linux.c' : 'portable.c'
  platform_deps = [dependency('threads'), dependency('iconv'),
    cc.find_library('dl', required: false)]
endif

platform_sources = []
foreach name : ['charset.c', 'console.c', 'draft.c', 'file.c', 'memory.c', 'path.c', 'process.c',
  'thread.c', extra]
  platform_sources += files((system == 'windows' ? 'windows' : 'posix') / name)
endforeach
