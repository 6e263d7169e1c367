#!/usr/bin/env bash
# Runs a command on the login node "ctl" of a Slurm cluster with the nodes n1 to n3, of 4 CPUs each:
#
#     cluster.sh FOLDER COMMAND...
#
# The cluster lives in namespaces of its own, reaches no other network, and ends with the command.
# FOLDER gets its settings and logs. It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# The exit status is 77 if this machine does not allow the namespaces.
set -euo pipefail

readonly cannot_run=77
readonly nodes=3
readonly network=10.77.0
PATH=$PATH:/usr/sbin:/sbin

if [ $# -lt 2 ]; then
	echo "usage: $0 FOLDER COMMAND..." >&2
	exit 2
fi

# The script runs again as the first process of its namespaces, with which all others end.
if [ "$1" != --inside ]; then
	namespaces=(--net --mount --uts --ipc --pid --fork --kill-child --mount-proc)
	unshare "${namespaces[@]}" sh -c 'ip link add switch type bridge && ip link add near type veth peer name far' || exit $cannot_run
	exec unshare "${namespaces[@]}" bash "$0" --inside "$@"
fi
if [ $$ != 1 ]; then
	echo "$0: --inside is not for use by hand" >&2
	exit 2
fi

mkdir -p "$2"
folder=$(realpath "$2")
shift 2

start_network() {
	hostname ctl
	mount -t tmpfs tmpfs /run
	ip link set lo up
	ip link add switch type bridge
	ip address add $network.254/24 dev switch
	ip link set switch up
	printf '127.0.0.1 localhost\n%s ctl\n' $network.254 >"$folder/hosts"
	for i in $(seq $nodes); do
		echo "$network.$i n$i" >>"$folder/hosts"
		ip netns add "n$i"
		ip link add "to-n$i" type veth peer name eth0 netns "n$i"
		ip link set "to-n$i" master switch up
		ip -n "n$i" address add "$network.$i/24" dev eth0
		ip -n "n$i" link set eth0 up
		ip -n "n$i" link set lo up
	done
	mount --bind "$folder/hosts" /etc/hosts
}

start_munge() {
	mkdir /run/munge
	(umask 077 && head -c 128 /dev/urandom >/run/munge/key)
	munged --force --key-file /run/munge/key --seed-file /run/munge/seed --log-file /run/munge/log 2>"$folder/munged.log"
}

# Like a real one, a node sees only its own processes and shared memory. UCX tells nodes apart by the id of their boot.
run_node() {
	hostname "$1"
	mount -t tmpfs tmpfs /dev/shm
	cat /proc/sys/kernel/random/uuid >"/run/slurm/$1/boot_id"
	mount --bind "/run/slurm/$1/boot_id" /proc/sys/kernel/random/boot_id
	slurmd -D -N "$1" &
	wait
}
export -f run_node

start_slurm() {
	mkdir -p /run/slurm/conf /run/slurm/state
	export SLURM_CONF=/run/slurm/conf/slurm.conf
	# PMIx fails unless each node has a TmpFS of its own.
	cat >$SLURM_CONF <<-END
		ClusterName=test
		SlurmctldHost=ctl
		SlurmUser=root
		StateSaveLocation=/run/slurm/state
		SlurmdSpoolDir=/run/slurm/%n
		TmpFS=/run/slurm/%n
		SlurmdPidFile=/run/slurmd-%n.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core
		SchedulerParameters=batch_sched_delay=0
		SlurmdParameters=config_overrides
		ReturnToService=2
		NodeName=n[1-$nodes] CPUs=4
		PartitionName=all Nodes=ALL Default=YES
	END
	# Nothing here uses control groups. Naming this version keeps slurmd from looking for the machine's.
	echo CgroupPlugin=cgroup/v1 >/run/slurm/conf/cgroup.conf
	slurmctld -D >"$folder/slurmctld.log" 2>&1 &
	for i in $(seq $nodes); do
		mkdir "/run/slurm/n$i"
		ip netns exec "n$i" unshare --uts --mount --ipc --pid --fork --mount-proc bash -ec "run_node n$i" >"$folder/n$i.log" 2>&1 &
	done
}

await_nodes() {
	local deadline=$((SECONDS + 60))
	until [ "$(sinfo --noheader --format='%D %t' 2>/dev/null)" = "$nodes idle" ]; do
		if [ $SECONDS -gt $deadline ]; then
			echo "$0: the nodes have not come up" >&2
			tail -n 5 "$folder"/*.log >&2
			exit 1
		fi
		sleep 0.1
	done
}

start_network
start_munge
start_slurm
await_nodes
export -n -f run_node
"$@"
