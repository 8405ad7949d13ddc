core_sources += files('commits.c', 'compacting.c', 'evicting.c', 'growing.c', 'intake.c', 'outcomes.c', 'placing.c', 'pump.c', 'recording.c', 'recovery.c', 'status.c')
