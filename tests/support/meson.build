# Included as "support/NAME.h". It needs no cmocka, and takes the core from its user: add
# atlasgate_dep or internal_dep.
test_support_dep = declare_dependency(include_directories: include_directories('..'))
