dl_dep = cc.find_library('dl', required: false)
# Neither the sanitizers nor qemu-user support a child of a program that has threads.
can_fork = (
  not sanitized
  and not on_windows
  and host_machine.cpu_family() == build_machine.cpu_family()
)

foreach folder : ['unit', 'layout', 'gate', 'atlas', 'model', 'gpu', 'cli', 'abi', 'portable']
  subdir(folder)
endforeach
