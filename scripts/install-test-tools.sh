#!/bin/sh
# Installs the programs that the tests run for real, where it can. The tests start their own private copies.
set -eu
PATH=$PATH:/usr/sbin

missing=''
for need in tmux:tmux git:git perl:perl curl:curl ps:procps munged:munge squeue:slurm-client slurmctld:slurmctld \
  slurmd:slurmd slurmdbd:slurmdbd mariadbd:mariadb-server zsh:zsh fish:fish; do
  command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
  echo "Not installed, and it takes root and apt to install them:$missing" >&2
  exit 0
fi
echo "Installing for the tests:$missing" >&2
# SYSTEMD_OFFLINE keeps the packages from starting system-wide daemons.
export DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1
apt-get update -qq
# shellcheck disable=SC2086
apt-get install -y -qq --no-install-recommends $missing >/dev/null
