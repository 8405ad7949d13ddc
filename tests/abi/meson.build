test(
  'version',
  executable(
    'test_version',
    'test_version.c',
    c_args: '-DPACKAGE_VERSION="@0@"'.format(meson.project_version()),
    dependencies: [atlasgate_dep, cmocka_dep],
  ),
  suite: 'abi',
)
