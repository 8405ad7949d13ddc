feature_sources = ['host.c', 'main.c']
foreach topic : [
  'cached_uvs',
  'compaction',
  'cpu',
  'diagnosis',
  'edges',
  'eviction',
  'formats',
  'groups',
  'growing',
  'keys',
  'updates',
]
  feature_sources += 'test_' + topic + '.c'
endforeach

test(
  'features',
  executable(
    'test_features',
    feature_sources,
    dependencies: [atlasgate_dep, test_support_dep, cmocka_dep],
  ),
  suite: 'features',
  timeout: 300,
)
