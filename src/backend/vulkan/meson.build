vulkan_backend_dep = dependency('', required: false)
