core_sources += files('ledger.c', 'order.c', 'recycler.c', 'requests.c', 'sort.c')
