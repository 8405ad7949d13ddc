# A project outside the checkout that takes atlasgate as a subproject. See scripts/check-install.
project('consumer', 'c')

executable('consumer', 'simplest.c', dependencies: dependency('atlasgate', version: '>=1.0'))
