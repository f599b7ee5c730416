#!/bin/sh
# The batch script of an allocation: it tells the watcher that the job has begun, and then only holds it.
# `true`, unlike `:`, does not end the shell where this node cannot write there.
true 2>/dev/null >"$SLURM_SUBMIT_DIR/../inbox/look"
exec sleep 2147483647
