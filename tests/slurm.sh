#!/usr/bin/env bash
# Runs a one-node Slurm on loopback, with all its files in FOLDER, until standard input ends.
#
#   tests/slurm.sh FOLDER
#
# It prints "ready" once the node takes jobs. Slurm's commands reach it with
# SLURM_CONF=FOLDER/slurm.conf. Needs Debian's slurm-wlm and munge.
set -euo pipefail
PATH="$PATH:/usr/sbin"
hash munged slurmctld slurmd sbatch

# The daemons listen on whatever the machine's name stands for.
if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
    [ "$(hostname)" != localhost ] || { echo "localhost is not on loopback" >&2; exit 1; }
    exec unshare --uts bash -c 'hostname localhost && exec "$@"' - "$0" "$@"
fi
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
folder=$(realpath "$1")
node=$(hostname --short)
read -r controller_port node_port < <(python3 -c '
import socket
both = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(one.getsockname()[1] for one in both))')

export SLURM_CONF="$folder/slurm.conf"
mkdir -p "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$node($address)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=$node NodeAddr=$address CPUs=2 Gres=gpu:1
PartitionName=test Nodes=ALL Default=YES
CONF
# Slurm only hands out the name of a GPU's device, so any device will do.
echo "Name=gpu File=/dev/null" >"$folder/gres.conf"
(umask 077 && head --bytes=128 /dev/urandom >"$folder/munge.key")

daemons=()
stop() {
    timeout 10 scancel --me --signal=KILL --full 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
}
start() {
    "$@" </dev/null >"$folder/$1.log" 2>&1 &
    daemons+=($!)
}
await() {
    for _ in $(seq 300); do "$@" && return || sleep 0.2; done
    tail "$folder"/*.log >&2
    return 1
}
is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }
trap stop EXIT

start munged --foreground --force --socket="$folder/munge.socket" --key-file="$folder/munge.key" \
    --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed"
await test -S "$folder/munge.socket"
start slurmctld -D
start slurmd -D
await is_idle
echo ready
cat >/dev/null
